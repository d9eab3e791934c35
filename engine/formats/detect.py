"""Recognise a format from the first lines, and hand them to its reader."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile

from engine.errors import AhmmError
from engine.formats import bare, bpseq, ct, genbank, jsonl, stockholm, table
from engine.formats.draft import Draft, Origin
from engine.formats.rows import Row, split_rows
from engine.formats.text import Line

_HEAD_LINES = 120
_HEAD_CHARACTERS = 1_000_000
_JSON_OBJECT = re.compile(r'\{\s*"')
_NUMBERS_ONLY = re.compile(r"(?:[-+.,;\d\se]|nan?\b)+(?:[A-Z][\s,;]*)?", re.IGNORECASE)
_BASE_AND_REACTIVITY = re.compile(r"\d+[\s,;]+[A-Za-z][\s,;]+(?:-999|-?\d*\.\d|-?\d+,\d+$|nan?\b)")
_OTHER_FORMATS = {
    "a rich-text (RTF) document": re.compile(r"\{\\rtf"),
    "a PDF document": re.compile("%PDF-"),
    "a web page or XML": re.compile(r"<(?:\?xml|!doctype|html|svg)", re.IGNORECASE),
    "a Clustal alignment": re.compile(r"CLUSTAL\b"),
    "an EMBL entry": re.compile(r"ID   \S.*\bBP\.$"),
    "a 3D structure": re.compile(r"HEADER {4}|ATOM {2,}\d|data_\w{4}$"),
    "a NEXUS file": re.compile("#NEXUS"),
    "a JSON document": re.compile(r'[\[{]$|\[\s*\{\s*"'),
}


class ReactivityFileError(AhmmError):
    """Reactivities were given where sequences were expected."""

    def __init__(self) -> None:
        super().__init__(
            "this file holds numbers, not sequences; attach reactivities to their sequence instead"
        )


def _refuse_other_formats(texts: Sequence[str]) -> None:
    kind = next((kind for kind, start in _OTHER_FORMATS.items() if start.match(texts[0])), None)
    if texts[0].startswith("@") and any(text.startswith("+") for text in texts[2:3]):
        kind = "FASTQ"
    if kind:
        raise AhmmError(f"this is {kind}, which is not read; save the sequences as FASTA")


def _has_one_base_a_row(rows: Sequence[Row], layout: table.Layout) -> bool:
    column = layout.columns["sequence"]
    lengths = [
        len("".join(cells[column : column + 1])) for number, cells in rows if number > layout.header_line
    ]
    return len(lengths) > 10 and set(lengths) == {1}


def read_drafts(lines: Iterable[Line], origin: Origin) -> Iterator[Draft]:
    """Drafts from text in any format."""
    rest = iter(lines)
    head: list[Line] = []
    size = 0
    for number, text in rest:
        if text.strip():
            head.append((number, text))
            if len(head) >= _HEAD_LINES or (size := size + len(text)) > _HEAD_CHARACTERS:
                break
    texts = [text.strip() for _, text in head]
    if not texts:
        return iter(())
    everything = chain(head, rest)
    preamble = list(takewhile(lambda text: not text.startswith(">"), texts))
    _refuse_other_formats(texts)
    if any(map(stockholm.HEADER.match, preamble)):
        return stockholm.read(everything, origin)
    if any(map(genbank.LOCUS.match, preamble)) and not table.find_text_layout(head[:1]):
        return genbank.read(everything, origin)
    if any(map(_JSON_OBJECT.match, preamble)):
        return jsonl.read(everything, origin)
    rows = [text.rstrip(",;") for text in texts if text[0].isdigit()]
    if any((found := ct.ROW.fullmatch(row)) and found[2].isalpha() for row in rows):
        return ct.read(everything, origin)
    if 2 * sum(bool(_BASE_AND_REACTIVITY.match(row)) for row in rows) > len(rows):
        raise ReactivityFileError
    if any((found := bpseq.ROW.fullmatch(row)) and len(found[2]) == 1 and found[2].isalpha() for row in rows):
        return bpseq.read(everything, origin)
    if len(preamble) == len(texts) and 2 * sum(bool(_NUMBERS_ONLY.fullmatch(row)) for row in rows) > len(
        texts
    ):
        raise ReactivityFileError
    headers = [text for text in texts if text.startswith(">")]
    # In a table, names may start with ">", but then no sequence has a line to itself.
    if not (headers and any(text.isalpha() for text in texts[len(preamble) :])) and (
        tabular := table.find_text_layout(head)
    ):
        delimiter, layout = tabular
        if (
            not headers
            or (layout.header and layout.header_line < head[len(preamble)][0])
            or len(headers) == len(texts)
        ):
            return read_table(split_rows(everything, delimiter), origin, layout)
    return bare.read(everything, origin)


def read_table(rows: Iterator[Row], origin: Origin, layout: table.Layout | None = None) -> Iterator[Draft]:
    """Drafts from rows of cells; none if no column holds sequences."""
    head: list[Row] = []
    try:
        head.extend(row for _, row in zip(range(_HEAD_LINES), rows, strict=False))
    except AhmmError:
        if layout:  # The rows above the fault still count.
            yield from table.read(head, layout, origin)
        raise
    if layout := layout or table.find_layout(head):
        if _has_one_base_a_row(head, layout):
            raise ReactivityFileError
        yield from table.read(chain(head, rows), layout, origin)
