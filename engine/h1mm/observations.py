"""Sequences of named symbols."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Ints
from engine.errors import AhmmError
from engine.formats.text import shorten
from engine.h1mm.limits import MAX_ALPHABET, MAX_LENGTH, MAX_TOTAL_SYMBOLS


class Entry(NamedTuple):
    """A sequence as read. `lines` holds its first line, or else the line of each of its symbols."""

    name: str
    symbols: Sequence[str]
    lines: Sequence[int]


def quoted(symbols: Sequence[str], most: int = 8) -> str:
    """Users' symbols as a message lists them."""
    return ", ".join(f"'{shorten(symbol, 30)}'" for symbol in symbols[:most]) + ", …" * (len(symbols) > most)


def _natural_order(symbol: str) -> tuple[int, str]:
    return (len(symbol) if symbol.isdecimal() else 1 << 30, symbol)


@dataclass(frozen=True, eq=False)
class Observations:
    """Sequences of indices into `symbols`.

    For messages: `source` names the file, `lines` has each sequence's line, and `first_uses` the line
    where each symbol first occurs.
    """

    symbols: tuple[str, ...]
    sequences: tuple[Ints, ...]
    names: tuple[str, ...]
    lines: tuple[int, ...]
    first_uses: tuple[int, ...]
    source: str = "sequences"

    @classmethod
    def of(cls, sequences: Iterable[Sequence[str]], source: str = "sequences") -> Self:
        """From lists of symbols, or strings in which each character is one."""
        entries = (Entry("", symbols, [line]) for line, symbols in enumerate(sequences, 1))
        return cls.from_entries(entries, source)

    @classmethod
    def from_entries(cls, entries: Iterable[Entry], source: str) -> Self:
        """Encode `entries`, within the limits. One with no name is named by its number."""
        codes: dict[str, int] = {}
        first_uses, sequences, names, lines = [], [], [], []
        total = 0
        for name, symbols, at in entries:
            total += len(symbols)
            if not symbols:
                raise AhmmError(f"line {at[0]}: the sequence has no symbols")
            if len(symbols) > MAX_LENGTH:
                raise AhmmError(f"line {at[0]}: {len(symbols):,} symbols is past the limit of {MAX_LENGTH:,}")
            if total > MAX_TOTAL_SYMBOLS:
                raise AhmmError(f"line {at[0]}: past the limit of {MAX_TOTAL_SYMBOLS:,} symbols in all")
            if not codes.keys() >= set(symbols):
                for position, symbol in enumerate(symbols):
                    if symbol not in codes:
                        codes[symbol] = len(codes)
                        first_uses.append(at[min(position, len(at) - 1)])
                    if len(codes) > MAX_ALPHABET:
                        raise AhmmError(
                            f"line {first_uses[-1]}: past the limit of {MAX_ALPHABET:,} different symbols "
                            f"({quoted(list(codes), 3)}); check the separator and the column of names"
                        )
            sequences.append(np.fromiter(map(codes.__getitem__, symbols), np.uint16, len(symbols)))
            names.append(name or str(len(sequences)))
            lines.append(at[0])
        if not sequences:
            raise AhmmError("there are no sequences")
        found = cls(tuple(codes), tuple(sequences), tuple(names), tuple(lines), tuple(first_uses), source)
        return found.over(tuple(sorted(codes, key=_natural_order)))

    def __len__(self) -> int:
        return len(self.sequences)

    @property
    def lengths(self) -> Ints:
        return np.fromiter(map(len, self.sequences), np.int64, len(self))

    def symbol_counts(self) -> Ints:
        return np.bincount(np.concatenate(self.sequences), minlength=len(self.symbols))

    def spelled(self, index: int, most: int | None = None) -> list[str]:
        """The symbols of one sequence, or the first `most` of them."""
        return [self.symbols[code] for code in self.sequences[index][:most].tolist()]

    def only(self, index: int) -> Self:
        """One of the sequences, alone."""
        part = slice(index, index + 1)
        return replace(self, sequences=self.sequences[part], names=self.names[part], lines=self.lines[part])

    def over(self, alphabet: tuple[str, ...]) -> Self:
        """The same sequences as indices into a model's `alphabet`. A symbol that it lacks is refused."""
        if alphabet == self.symbols:
            return self
        codes = {symbol: code for code, symbol in enumerate(alphabet)}
        uses = zip(self.first_uses, self.symbols, self.symbol_counts(), strict=True)
        if unknown := sorted((line, symbol) for line, symbol, count in uses if count and symbol not in codes):
            line, symbol = unknown[0]
            others = f", nor {quoted([other for _, other in unknown[1:]])}" if unknown[1:] else ""
            raise AhmmError(
                f"{self.source}: line {line}: the model does not know the symbol {quoted([symbol])}{others}; "
                f"it knows {quoted(alphabet)}"
            )
        table = np.array([codes.get(symbol, 0) for symbol in self.symbols], np.uint16)
        first_use = dict(zip(self.symbols, self.first_uses, strict=True))
        return replace(
            self,
            symbols=alphabet,
            sequences=tuple(table[sequence] for sequence in self.sequences),
            first_uses=tuple(first_use.get(symbol, 0) for symbol in alphabet),
        )
