"""Chemical-probing profiles: position and reactivity, perhaps with the base and a standard error."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from engine.errors import AhmmError
from engine.formats import files
from engine.formats.letters import LETTERS, LineError
from engine.formats.report import ImportReport
from engine.formats.rows import Row, split_rows
from engine.formats.text import Line, parse_number, read_lines, shorten
from engine.formats.workbook import is_workbook, read_sheets
from engine.rna import Record
from engine.rna.alphabet import UNKNOWN, encode

_NO_DATA_BELOW = -500  # Probing tools write -999.
_NO_DATA = {"", "-", ".", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "nd"}
_HEAD_LINES = 100
# Patterns for a heading in lower case with only its letters kept, the best first.
_VALUE_HEADINGS = (
    "normprofile",
    "(shape|dms|norm(ali[sz]ed)?)?reactivit(y|ies)|shape|dms",
    "reactivityprofile",
)
_POSITION_HEADINGS = ("pos(ition)?|index", "nucleotide|nt")


def _is_position(cell: str) -> bool:
    value = parse_number(cell)
    return value is not None and value.is_integer()


def _is_base(cell: str) -> bool:
    return len(cell) == 1 and cell.upper() in LETTERS


def _text_rows(lines: Iterator[Line]) -> Iterator[Row]:
    """Split at whichever delimiter makes the most rows of the form "position, something"."""
    head = list(islice((line for line in lines if line[1].strip()), _HEAD_LINES))

    def score(delimiter: str) -> int:
        rows = [[cell.strip('" ') for cell in text.split(delimiter.strip(" ") or None)] for _, text in head]
        return sum(len(cells) > 1 and any(cell.isdigit() for cell in cells[:3]) for cells in rows)

    delimiter = max(";\t| ,", key=score)
    if not score(delimiter):
        delimiter = " "
    for number, cells in split_rows(chain(head, lines), delimiter):
        if delimiter == "\t" and cells[0].partition(" ")[0].isdigit():  # Tabs and spaces mixed by hand.
            cells = [word for cell in cells for word in cell.split() or [""]]
        elif delimiter == "," and len(cells) > 2 and all(cell.lstrip("-").isdigit() for cell in cells[-2:]):
            if sum(not _is_base(cell) for cell in cells) == 3:
                raise LineError(number, "commas both separate columns and mark decimals; use decimal points")
        yield number, cells


def _headed_columns(cells: list[str]) -> tuple[int | None, int | None]:
    words = [re.sub(r"\([^()]*\)|[^a-z]", "", cell[:60].lower()) for cell in cells]
    position, value = (
        next(
            (index for each in patterns for index, word in enumerate(words) if re.fullmatch(each, word)), None
        )
        for patterns in (_POSITION_HEADINGS, _VALUE_HEADINGS)
    )
    return position, value


def _entries(rows: Iterable[Row]) -> Iterator[tuple[int, str, str, str]]:
    """Line, position, base and value of each data row; the position is empty in a one-column file."""
    header: list[str] = []
    position_column = value_column = None
    started = False
    stray: Row | None = None
    for number, cells in rows:
        headed = len(cells) == len(header)
        at = position_column if headed and position_column and _is_position(cells[position_column]) else None
        if at is None:
            at = next((index for index, cell in enumerate(cells) if cell and not _is_base(cell)), 0)
        if parse_number(cells[at]) is None and not (len(cells) == 1 and cells[0].lower() in _NO_DATA):
            if not started:
                header = cells
                position_column, value_column = _headed_columns(cells)
            elif cells != header and not cells[0].startswith(("#", "//")):
                stray = stray or (number, cells)
            continue
        if stray:
            raise LineError(stray[0], f"'{shorten(stray[1][0])}' is not a position")
        started = True
        others = [cell for index, cell in enumerate(cells) if index != at]
        base = next(filter(_is_base, others), "")
        values = [cell for cell in others if not _is_base(cell)]
        if headed and value_column is not None and value_column != at:
            values = [cells[value_column]]
        elif not any(cells[:at]):
            values = values[at:]
        yield number, cells[at], base, values[0] if values else ""


def _value(line: int, text: str) -> float | None:
    value = parse_number(text)
    if value is None and text.lower() not in _NO_DATA:
        raise LineError(line, f"'{shorten(text)}' is not a reactivity")
    return None if value is None or value < _NO_DATA_BELOW else value


def _profile(rows: Iterable[Row], record: Record) -> dict[int, float | None]:
    """Values by 1-based position."""
    length, name, codes = len(record.sequence), shorten(record.name), encode(record.sequence)
    entries = list(islice(_entries(rows), length + 1))
    if entries and not any(base or value for _, _, base, value in entries):
        if len(entries) != length:
            raise AhmmError(
                f"with no positions there must be one value for each of the {length} bases of {name}"
            )
        return {position: _value(line, text) for position, (line, text, _, _) in enumerate(entries, 1)}
    values: dict[int, float | None] = {}
    for line, text, base, value in entries:
        if not _is_position(text):
            raise LineError(line, f"'{shorten(text)}' is not a position")
        position = int(parse_number(text) or 0)
        if position < 1:
            raise LineError(line, f"there is no position {position}: positions count from 1")
        if position > length:
            cause = f"position {shorten(text)} lies beyond the {length} bases of {name}"
            raise LineError(line, f"{cause}; are these reactivities of another RNA?")
        if position in values:
            raise LineError(line, f"position {position} is given twice")
        if base and UNKNOWN != encode(base)[0] != codes[position - 1] != UNKNOWN:
            cause = f"position {position} is {base} here but {record.sequence[position - 1]} in {name}"
            raise LineError(line, f"{cause}; are these reactivities of another RNA?")
        values[position] = _value(line, value)
    return values


def read_reactivities(
    path: str | Path, record: Record, report: ImportReport | None = None
) -> tuple[float | None, ...]:
    """One value for each of the record's bases, None where there is no data.

    Raises `AhmmError` if the file does not fit the record. `report` is told if it stops short of the 3′ end.
    """
    label, length = files.label(path), len(record.sequence)
    try:
        with files.open_bytes(path) as stream:
            if is_workbook(stream):
                values = next(filter(None, (_profile(rows, record) for _, rows in read_sheets(stream))), {})
            else:
                values = _profile(_text_rows(read_lines(stream)), record)
        if not values:
            raise AhmmError("no reactivities found; expected rows of position and value")
    except AhmmError as error:
        place = f"line {error.line}: " if isinstance(error, LineError) else ""
        raise AhmmError(f"{label}: {place}{error}") from error
    if report and max(values) < length:
        example = f"{label} ends at {max(values)} of the {length} bases of {shorten(record.name)}"
        report.note("bases past the end of the reactivities have no data", example)
    return tuple(values.get(position) for position in range(1, length + 1))
