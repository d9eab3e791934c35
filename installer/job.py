"""One build's folders and options."""

from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    cache: Path
    work: Path
    """An empty folder for what is packed."""
    output: Path
    fast: bool
    """Skip compression, for a trial build."""
