"""Search a sequence for a motif written in IUPAC letters."""

import re

from engine.errors import AhmmError
from engine.rna.alphabet import MODIFIED

_BASES_OF_LETTER = {
    "A": "A", "C": "C", "G": "G", "U": "U", "T": "U",
    "R": "AG", "Y": "CU", "S": "CG", "W": "AU", "K": "GU", "M": "AC",
    "B": "CGU", "D": "AGU", "H": "ACU", "V": "ACG", "N": "ACGU", "X": "ACGU",
}  # fmt: skip


def _letters_matching(letter: str) -> str:
    """The sequence letters that are certain to be what `letter` asks for."""
    if letter in MODIFIED:
        return letter
    wanted = set(_BASES_OF_LETTER[letter])
    return "".join(other for other, bases in (_BASES_OF_LETTER | MODIFIED).items() if set(bases) <= wanted)


def find_motif(sequence: str, motif: str) -> list[range]:
    """The 0-based positions of every match, overlapping ones too. Case, spaces and T for U do not matter."""
    letters = "".join(motif.upper().split())
    for letter in letters:
        if letter not in _BASES_OF_LETTER and letter not in MODIFIED:
            raise AhmmError(f"“{letter}” is not a base or an IUPAC letter such as N, R or Y")
    if not letters:
        return []
    pattern = "".join(f"[{_letters_matching(letter)}]" for letter in letters)
    starts = (match.start() for match in re.finditer(f"(?={pattern})", sequence))
    return [range(start, start + len(letters)) for start in starts]
