"""First-run compilation of the folding kernels."""

from collections.abc import Generator

from engine.folding.folder import Folder
from engine.folding.prediction import FoldOptions
from engine.rna import Constraints, Record


def warm_up() -> Generator[str, None, None]:
    """Compile every folding kernel into the cache, yielding what comes next."""
    record = Record("warm-up", "GGGCGCAAGACUAAGCGCCCAAAGUCA")
    yield "Compiling the folding engine"
    folder = Folder()
    folder.fold(record)
    folder.fold(record, FoldOptions(constraints=Constraints(forced=frozenset({(0, 19)}))))
    yield "Compiling the best-path decoder"
    folder.fold(record, FoldOptions(decoder="viterbi"))
    yield "Compiling the left-to-right decoder"
    folder.fold(record, FoldOptions(decoder="left-to-right"))
