"""Tables with a sequence a row, from CSV, TSV or a workbook's sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from engine.errors import AhmmError
from engine.formats.dot_bracket import looks_like_structure, split_energy, structure_line
from engine.formats.draft import Draft, DraftStructure, Origin
from engine.formats.letters import looks_like_bases
from engine.formats.rows import DELIMITERS, Row, split_rows
from engine.formats.safe_text import csv_text
from engine.formats.text import Line, parse_number
from engine.rna import Record

COLUMNS = ("name", "sequence", "structure", "energy", "description", "family", "source", "other_structures")
"""The columns that are written, and the keys of `cells`."""

# Patterns for a heading in lower case with only its letters kept, the best first.
_HEADINGS = {
    "sequence": ("sequence|seq", "(rna|dna|nucleotide|nt)?seq(uence)?s?(to|nt|rna|dna)?", "rna|dna|bases"),
    "name": ("name", "id", "(seq(uence)?|rna|record)(name|id)|identifier|accession|header|label|title"),
    "structure": (
        "structure",
        "(secondary|reference|known|mfe|predicted)?struct(ure)?s?(dotbracket)?",
        "dot(bracket|paren)s?(notation|structure)?|dbn?|ss|fold",
    ),
    "energy": ("(free)?energy(kcalmol)?|mfe(kcalmol)?",),
    "description": ("description|desc",),
    "family": ("(rna)?family",),
    "source": ("source",),
    "other_structures": ("otherstructures",),
}
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_MIN_UNLABELLED_BASES = 8


class Layout(NamedTuple):
    """The 0-based column of each field, and the line of the header (0 for none) with its cells."""

    columns: dict[str, int]
    header_line: int = 0
    header: Sequence[str] = ()


def _named_columns(cells: Sequence[str]) -> dict[str, int]:
    words = [re.sub(r"\([^()]*\)|[^a-z]", "", cell[:60].lower()) for cell in cells]
    columns = {}
    for field, patterns in _HEADINGS.items():
        matches = (index for each in patterns for index, word in enumerate(words) if re.fullmatch(each, word))
        if (index := next(matches, None)) is not None:
            columns[field] = index
    return columns


def _holds_bases(cell: str) -> bool:
    return looks_like_bases(cell, _MIN_UNLABELLED_BASES) and not looks_like_structure(cell)


def _cell(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _add_unnamed_columns(columns: dict[str, int], rows: Sequence[Row]) -> dict[str, int]:
    """Find the structure and the name by what the cells hold."""
    free = [index for index in range(max(len(cells) for _, cells in rows)) if index not in columns.values()]
    for index in free[:100]:
        filled = [cell for _, cells in rows if (cell := _cell(cells, index)).lower() not in _MISSING]
        if 2 * sum(len(cell) > 4 and looks_like_structure(cell) for cell in filled) > len(filled):
            columns.setdefault("structure", index)
        elif filled and not all(map(_holds_bases, filled)):
            numeric = all(parse_number(cell) is not None for cell in filled)
            columns.setdefault("number" if numeric else "name", index)
    if columns.get("number", columns["sequence"]) < columns["sequence"]:
        columns.setdefault("name", columns["number"])
    columns.pop("number", None)
    return columns


def find_layout(rows: Sequence[Row]) -> Layout | None:
    """The layout of a table that starts with these rows: by its header, or else by what its cells hold."""
    start = next((at for at, (_, cells) in enumerate(rows) if any(map(_holds_bases, cells))), len(rows))
    headers = [(_named_columns(cells), at) for at, (_, cells) in enumerate(rows[: min(start, 50)])]
    if labelled := [(len(columns), at, columns) for columns, at in headers if "sequence" in columns]:
        count, at, columns = max(labelled, key=lambda each: each[:2])
        below = rows[at + 1 :]
        if any(looks_like_bases(_cell(cells, columns["sequence"])) for _, cells in below):
            return Layout(_add_unnamed_columns(columns, below), *rows[at])
        if count > 1 and start == len(rows):
            return Layout(columns, *rows[at])
    data = rows[start:]
    counts = Counter(index for _, cells in data for index, cell in enumerate(cells) if _holds_bases(cell))
    if not counts or 2 * max(counts.values()) <= len(data):
        return None
    columns = {"sequence": counts.most_common(1)[0][0]}
    if start and len(rows[start - 1][1]) == len(data[0][1]):
        named = _named_columns(rows[start - 1][1])
        columns |= {field: at for field, at in named.items() if field != "sequence" and at not in counts}
    return Layout(_add_unnamed_columns(columns, data), rows[start - 1][0] if start else 0)


def _is_convincing(layout: Layout, rows: Sequence[Row], delimiter: str) -> bool:
    """Tell a table from a pasted sequence that is numbered or set in blocks."""
    data = [cells for number, cells in rows if number > layout.header_line]
    if any(len(cells) == 1 and looks_like_structure(cells[0]) for cells in data):
        return False
    if layout.header:
        return (
            len(layout.header) > 1
            if delimiter != " "
            else {"name", "structure"} & set(layout.columns) > set() and all(len(cells) > 1 for cells in data)
        )
    if delimiter in " \t" and any(sum(map(_holds_bases, cells)) > 1 for cells in data):
        return False
    names = [_cell(cells, layout.columns.get("name")) for cells in data]
    counted = len(names) > 1 and names[:2] == ["1", "2"]
    worded = all(any(map(str.isalpha, name)) and not name.endswith(":") for name in names[:1])
    if delimiter == " " and looks_like_bases(names[0]) and names[0].isalpha():
        return False
    return "structure" in layout.columns or counted or worded or (delimiter in ",;" and bool(names[0]))


def find_text_layout(head: Sequence[Line]) -> tuple[str, Layout] | None:
    """The delimiter and layout of the table that starts with these lines, if it is one."""
    found: list[tuple[str, Layout]] = []
    for delimiter in DELIMITERS:
        rows: list[Row] = []
        with suppress(AhmmError):  # The lines may end inside a quoted cell.
            rows.extend(split_rows(head, delimiter))
        if not (layout := find_layout(rows)):
            continue
        if _is_convincing(layout, rows, delimiter):
            found.append((delimiter, layout))
        elif delimiter == "," and len(layout.header) == 1:
            below = [cells for number, cells in rows if number > layout.header_line]
            if all(len(cells) == 1 and cells[0].isalpha() for cells in below):
                found.append((delimiter, layout))
    return max(found, key=lambda each: (bool(each[1].header), len(each[1].columns)), default=None)


def read(rows: Iterable[Row], layout: Layout, origin: Origin) -> Iterator[Draft]:
    columns = layout.columns
    if not layout.header:
        origin.report.note(
            "no column is headed 'sequence'", f"read column {columns['sequence'] + 1} of {origin.label}"
        )
    for number, cells in rows:
        if number <= layout.header_line or cells == layout.header:
            continue
        row = {field: cells[index] for field, index in columns.items() if index < len(cells)}
        sequence = row.get("sequence", "")
        if cells[0].startswith("#") and (columns["sequence"] == 0 or not looks_like_bases(sequence)):
            continue
        name = row.get("name", "")
        draft = Draft(number, name if layout.header else name.removeprefix(">"), row.get("description", ""))
        draft.family, draft.source = row.get("family", ""), row.get("source", "")
        if len(sequence) > 4 or sequence.lower() not in _MISSING:
            draft.sequence.append((number, sequence))
        energy = parse_number(row["energy"]) if row.get("energy") else None
        for cell in (row.get("structure", ""), *row.get("other_structures", "").split(";")):
            if cell.lower() not in _MISSING:
                symbols, stated = split_energy(cell.strip())
                draft.structures.append(DraftStructure(number, symbols, energy if stated is None else stated))
            energy = None
        yield draft


def cells(record: Record) -> dict[str, object]:
    """One value for each of `COLUMNS`."""
    first = record.reference
    values = (
        record.name,
        record.sequence,
        first.dot_bracket() if first else "",
        first.energy if first else None,
        record.description,
        record.family,
        record.source,
        ";".join(map(structure_line, record.structures[1:])),
    )
    return dict(zip(COLUMNS, values, strict=True))


def tsv_line(values: Iterable[object]) -> str:
    """One line of TSV with no formulas, and no tab or line break inside a cell."""
    return csv_text([[" ".join(each.split()) if isinstance(each, str) else each for each in values]], "\t")


def write(record: Record) -> str:
    return tsv_line(cells(record).values())
