"""Saves that either complete or leave the old file as it was."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import AhmmError


@contextmanager
def atomic_path(target: str | Path) -> Iterator[Path]:
    """Yield a path to write to; it replaces `target` only if the block ends without an error."""
    given = Path(target)
    real = Path(os.path.realpath(given))
    draft = real.with_name(f".{uuid.uuid4().hex[:12]}.part{real.suffix[:12]}")
    try:
        if given.exists() and not given.is_file():
            yield given  # A pipe or device must be written to, never replaced.
            return
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        raise AhmmError(f"{target}: cannot save: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomic(target: str | Path, content: str | bytes) -> None:
    """Save bytes, or text as UTF-8."""
    with atomic_path(target) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
