"""`ahmm draw`: figures as SVG, or the 2D layout as JSON."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path

from tqdm import tqdm

from engine.atomic import write_atomic
from engine.cli.folding_options import add_folding_arguments, fold_options, with_reactivities
from engine.cli.inputs import Inputs, add_files_argument
from engine.drawing import DARK, LIGHT, Figure, arcs_scene, dotplot_scene, layout, structure_scene, to_svg
from engine.drawing.figure import COLOURINGS
from engine.drawing.varna import SIGNATURES, Varna, find_varna, render_varna
from engine.errors import AhmmError
from engine.folding import Folder, FoldOptions
from engine.formats.jsonl import json_line
from engine.formats.safe_text import distinct_paths
from engine.formats.text import shorten
from engine.rna import Record

_VIEWS = {"structure": structure_scene, "arcs": arcs_scene, "dotplot": dotplot_scene}
_EPILOG = """\
A record's own structure is drawn, or its prediction if it has none. Several records give a file
each: FOLDER/NAME.svg for -o FOLDER, and OUT-NAME.svg for -o OUT.svg.

examples:
  ahmm draw trna.dbn -o trna.svg
  ahmm draw reference.ct --view arcs --predict --colour agreement -o compared.svg
  ahmm draw construct.fa --shape construct.shape --first-number 101 -o construct.svg
  ahmm draw many.fa --view dotplot -o figures/
  ahmm draw trna.dbn --varna -o trna.png"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    add_files_argument(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="OUT", help="file or folder to write (default: standard output)")
    add("--view", choices=list(_VIEWS), default="structure", help="default: structure")
    add(
        "--format",
        choices=("svg", "jsonl"),
        help="jsonl gives each base's x and y (default: by OUT's suffix)",
    )
    add("--predict", action="store_true", help="draw the prediction, against the file's structure if any")
    add("--colour", "--color", choices=COLOURINGS, help="default: reactivity, else probability, else base")
    add("--first-number", type=int, default=1, metavar="N", help="the number shown for the first base")
    add("--title", metavar="TEXT", help="default: the record's name")
    add("--no-legend", action="store_true", help="leave the legend out")
    add("--dark", action="store_true", help="draw on a dark background")
    add = parser.add_argument_group("VARNA").add_argument
    add("--varna", action="store_true", help="let VARNA draw it, as SVG, PNG or EPS; needs Java")
    add("--java", metavar="PATH", help="default: JAVA_HOME, or else the PATH")
    add("--varna-jar", metavar="PATH", help="default: VARNA_JAR, or else the system's Java folders")
    add_folding_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    output = None if arguments.output in (None, "-") else Path(arguments.output)
    is_folder = output is not None and (output.is_dir() or arguments.output.endswith(("/", "\\")))
    suffix = output.suffix.lower() if output and not is_folder else ""
    as_json = arguments.format == "jsonl" or (not arguments.format and suffix == ".jsonl")
    _check(arguments, suffix, as_json)
    varna = find_varna(arguments.java, arguments.varna_jar) if arguments.varna else None
    with Inputs(arguments.files) as inputs:
        if (
            output
            and output.is_file()
            and any(Path(file).exists() and output.samefile(file) for file in inputs.paths)
        ):
            raise AhmmError(f"{output}: this is an input; choose another file for the figure")
        figures = _figures(inputs, arguments)
        if as_json:
            inputs.write((_layout_line(record, figure) for record, figure in figures), output)
        else:
            _save(figures, inputs, arguments, varna, output, is_folder)
    return inputs.status


def _check(arguments: argparse.Namespace, suffix: str, as_json: bool) -> None:
    if as_json:
        if arguments.view != "structure" or arguments.varna:
            raise AhmmError("--format jsonl gives the layout of --view structure, without --varna")
    elif arguments.varna and arguments.view == "dotplot":
        raise AhmmError("VARNA draws structures and arcs, not dot plots")
    elif suffix not in ("", *(SIGNATURES if arguments.varna else [".svg"])):
        raise AhmmError(
            f"{arguments.output}: ahmm draw writes .svg files, and .png or .eps with --varna; "
            "for PDF and PNG, use the window"
        )


def _figures(inputs: Inputs, arguments: argparse.Namespace) -> Iterator[tuple[Record, Figure]]:
    """Each record's figure. A model is loaded only if something must be predicted."""
    options, folder = fold_options(arguments), cache(lambda: Folder(arguments.model))
    predict = (
        arguments.predict
        or arguments.colour in ("state", "agreement")
        or replace(options, probe="shape") != FoldOptions()
    )
    needs_probabilities = arguments.view == "dotplot" or arguments.colour == "probability"
    records = with_reactivities(inputs, arguments, inputs)
    for record in tqdm(records, "drawing", unit=" RNAs", delay=1, leave=False, disable=None):
        figure, is_predicted = Figure.of(record), predict or record.reference is None
        if is_predicted or needs_probabilities:
            model = folder()
            try:
                prediction = model.fold(record, options)
            except AhmmError as error:
                inputs.refuse(f"{shorten(record.name)}: {error}")
                continue
            for note in prediction.notes:
                tqdm.write(f"note: {shorten(record.name)}: {note}", file=sys.stderr)
            if is_predicted:
                figure = replace(Figure.of(record, prediction), constraints=options.constraints)
            else:
                figure = replace(figure, probabilities=prediction.probabilities)
        colouring = arguments.colour or ("reactivity" if record.reactivities else figure.colouring)
        yield (
            record,
            replace(
                figure,
                title=figure.title if arguments.title is None else arguments.title,
                colouring=colouring,
                theme=DARK if arguments.dark else LIGHT,
                first_number=arguments.first_number,
                legend=not arguments.no_legend,
            ),
        )


def _layout_line(record: Record, figure: Figure) -> str:
    xy, pairs = (
        layout(figure.structure).round(4).tolist(),
        [[i + 1, j + 1] for i, j in figure.structure.pairs],
    )
    return json_line({"name": record.name, "xy": xy, "sequence": record.sequence, "pairs": pairs})


def _save(
    figures: Iterator[tuple[Record, Figure]],
    inputs: Inputs,
    arguments: argparse.Namespace,
    varna: Varna | None,
    output: Path | None,
    is_folder: bool,
) -> None:
    first = list(islice(figures, 2))
    several = len(first) > 1
    if several and output is None:
        raise AhmmError("there are several records, and each needs a file: give -o FOLDER/ or -o OUT.svg")
    is_folder = is_folder or (several and output is not None and not output.suffix)
    suffix = output.suffix.lower() if output and output.suffix and not is_folder else ".svg"
    for record, figure in chain(first, figures):
        try:
            if varna:
                content = render_varna(figure, suffix, arguments.view, varna)
            else:
                content = to_svg(_VIEWS[arguments.view](figure)).encode()
        except AhmmError as error:
            inputs.refuse(f"{shorten(record.name)}: {error}")
            continue
        if output is None:
            sys.stdout.write(content.decode())
        elif is_folder or several:
            folder = output if is_folder else output.parent
            folder.mkdir(parents=True, exist_ok=True)
            name = record.name if is_folder else f"{output.stem}-{record.name}"
            (path,) = distinct_paths(folder, [name], suffix)
            write_atomic(path, content)
            tqdm.write(f"wrote {path}", file=sys.stderr)
        else:
            write_atomic(output, content)
