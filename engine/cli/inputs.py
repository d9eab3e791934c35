"""How every subcommand takes FILE..., reports on them, writes its output and gets its exit status."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from types import TracebackType
from typing import Self

from engine.atomic import atomic_path
from engine.errors import AhmmError
from engine.formats import ImportReport, read_records
from engine.rna import Record


def add_files_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="files or folders in any format; - is standard input"
    )


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", help="file to write (default: standard output)")


class Inputs:
    """The records of FILE..., streamed. Refusals are printed as they happen, and notes on leaving `with`."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        self.paths = list(paths)
        self.report = ImportReport(on_error=lambda message: print(f"ahmm: {message}", file=sys.stderr))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for note in self.report.notes:
            print(f"note: {note}", file=sys.stderr)

    def __iter__(self) -> Iterator[Record]:
        return read_records(self.paths, self.report)

    def refuse(self, message: str) -> None:
        """Report a record that failed after it was read; the batch goes on."""
        self.report.refuse(message)

    @property
    def status(self) -> int:
        """1 if anything was refused, or else 0."""
        return int(self.report.error_count > 0)

    def write(self, chunks: Iterable[str], output: str | Path | None) -> None:
        """As `write_output`, but an input is never replaced by a copy that lacks its refused records."""

        def guarded() -> Iterator[str]:
            yield from chunks
            if self.status and output and any(_lies_in(output, path) for path in self.paths):
                raise AhmmError(f"{output}: left as it was, because it is an input and records were refused")

        write_output(guarded(), output)


def _lies_in(output: str | Path, given: str | Path) -> bool:
    """Whether `output` exists, and is this input file or is inside this input folder."""
    real = Path(os.path.realpath(output))
    return real.is_file() and real.is_relative_to(os.path.realpath(given))


def refuse_overwriting(output: str | Path | None, inputs: Iterable[str | Path | None]) -> None:
    """For results that cannot stand in for what they were made from."""
    if output and Path(output).is_file():
        for given in filter(None, inputs):
            if Path(given).is_file() and Path(given).samefile(output):
                raise AhmmError(f"{output}: this is an input; choose another name for the output")


def write_output(chunks: Iterable[str], output: str | Path | None) -> None:
    """Stream text to standard output (None or "-") or, atomically, to a file. No text leaves it untouched."""
    chunks = iter(chunks)
    if output is None or str(output) == "-":
        sys.stdout.writelines(chunks)
    elif (first := next(chunks, None)) is not None:
        with atomic_path(output) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(chain([first], chunks))
