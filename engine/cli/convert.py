"""`ahmm convert`: read and write without predicting."""

import argparse

from engine.cli.inputs import Inputs, add_files_argument, add_output_argument
from engine.formats import write_records
from engine.formats.writing import WRITERS, format_of_path


def configure(parser: argparse.ArgumentParser) -> None:
    add_files_argument(parser)
    add_output_argument(parser)
    parser.add_argument(
        "--format", choices=list(WRITERS), help="format to write (default: by OUT's suffix, or else dbn)"
    )
    parser.epilog = "example:\n  ahmm convert seed.sto --format ct -o seed.ct"


def run(arguments: argparse.Namespace) -> int:
    chosen = arguments.format or format_of_path(arguments.output)
    with Inputs(arguments.files) as inputs:
        inputs.write(write_records(inputs, chosen, inputs.refuse), arguments.output)
    return inputs.status
