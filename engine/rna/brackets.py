"""Dot-bracket strings to pairs and back."""

from collections.abc import Sequence
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from engine.errors import AhmmError
from engine.rna.nesting import Pair

OPENERS = "([{<" + ascii_uppercase
CLOSERS = ")]}>" + ascii_lowercase
UNPAIRED = ".,:_-~"

_OPENER_OF = dict(zip(")]}>", "([{<", strict=True))


def parse_brackets(text: str) -> list[Pair]:
    """0-based pairs. Of a letter's two cases, the one that comes first opens."""
    opener_of = dict(_OPENER_OF)
    open_at: dict[str, list[int]] = {opener: [] for opener in opener_of.values()}
    pairs = []
    for position, symbol in enumerate(text):
        if symbol in UNPAIRED:
            continue
        if symbol in open_at:
            open_at[symbol].append(position)
        elif symbol in opener_of:
            if not open_at[opener_of[symbol]]:
                raise AhmmError(f"'{symbol}' at position {position + 1} closes a pair that was never opened")
            pairs.append((open_at[opener_of[symbol]].pop(), position))
        elif symbol in ascii_letters:
            open_at[symbol] = [position]
            opener_of[symbol.swapcase()] = symbol
        else:
            raise AhmmError(f"'{symbol}' at position {position + 1} is not a dot-bracket symbol")
    unclosed = [positions[0] for positions in open_at.values() if positions]
    if unclosed:
        first = min(unclosed)
        raise AhmmError(f"'{text[first]}' at position {first + 1} opens a pair that is never closed")
    return pairs


def format_brackets(length: int, layers: Sequence[Sequence[Pair]]) -> str:
    """One kind of bracket for each layer of non-crossing pairs."""
    if len(layers) > len(OPENERS):
        raise AhmmError(
            f"the pseudoknots need more than the {len(OPENERS)} kinds of bracket that dot-bracket has; "
            "use CT or BPSEQ"
        )
    symbols = ["."] * length
    for layer, opener, closer in zip(layers, OPENERS, CLOSERS, strict=False):
        for i, j in layer:
            symbols[i], symbols[j] = opener, closer
    return "".join(symbols)
