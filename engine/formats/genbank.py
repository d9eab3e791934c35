"""GenBank: the LOCUS name, the DEFINITION and the bases under ORIGIN.

Biopython's reader refuses the loosely spaced files that plasmid editors and pasting give.
"""

import re
from collections.abc import Iterable, Iterator

from engine.formats.draft import Draft, Origin
from engine.formats.letters import LineError, strip_layout
from engine.formats.text import Line
from engine.rna.alphabet import MAX_LENGTH

LOCUS = re.compile(r"LOCUS(?:\s|$)")
_STATED_LENGTH = re.compile(r"(?<!\S)(\d{1,12})\s+(bp|aa)\b")
_KEYWORD = re.compile(r"[A-Z]{4,}(?:\s|$)")


def _entry(locus: Line, lines: list[Line], complete: bool) -> Draft:
    draft = Draft(locus[0])
    stated = _STATED_LENGTH.search(locus[1])
    draft.name = "_".join(locus[1][: stated.start()].split()[1:] if stated else locus[1].split()[1:2])
    definition: list[str] = []
    section = ""
    for number, text in lines:
        if section == "ORIGIN":
            draft.sequence.append((number, text))
            continue
        if _KEYWORD.match(text) and (section != "DEFINITION" or text.startswith(_AFTER_DEFINITION)):
            section, *rest = text.split(None, 1)
            text = "".join(rest)
        if section == "DEFINITION":
            definition.append(text)
    draft.description = " ".join(definition).removesuffix(".")
    length = sum(len(strip_layout(text)) for _, text in draft.sequence)
    if stated and stated[2] == "aa":
        draft.fault = LineError(draft.line, "this is a protein, not RNA")
    elif stated and length < int(stated[1]) and (not complete or not length):
        draft.fault = LineError(draft.line, f"LOCUS promises {stated[1]} bases but {length} follow ORIGIN")
    return draft


_AFTER_DEFINITION = (
    "ACCESSION",
    "VERSION",
    "KEYWORDS",
    "SOURCE",
    "REFERENCE",
    "COMMENT",
    "FEATURES",
    "ORIGIN",
)


def read(lines: Iterable[Line], origin: Origin) -> Iterator[Draft]:
    locus: Line | None = None
    entry: list[Line] = []
    for number, raw in lines:
        text = raw.strip()
        if text == "//" or LOCUS.match(text):
            if locus:
                yield _entry(locus, entry, complete=text == "//")
            locus, entry = None if text == "//" else (number, text), []
            stated = _STATED_LENGTH.search(text)
            if locus and stated and int(stated[1]) > MAX_LENGTH:
                cause = f"{int(stated[1]):,} bases are more than the limit of {MAX_LENGTH:,}"
                yield Draft(number, text.split()[1], fault=LineError(number, cause))
                locus = None
        elif locus and text:
            entry.append((number, text))
    if locus:
        yield _entry(locus, entry, complete=False)
