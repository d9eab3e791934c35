"""What every stored JSON document shares: a format name, a version, and a refusal that gives the reason."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.atomic import write_atomic
from engine.errors import AhmmError


def header(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"ahmm-{kind}", "version": version}


def check_header(document: object, kind: str, version: int) -> dict[str, Any]:
    """Return `document` if this release can read it."""
    if not isinstance(document, dict) or document.get("format") != f"ahmm-{kind}":
        raise AhmmError(f"it is not an AHMM Studio {kind} file")
    if typed(document["version"], int) > version:
        raise AhmmError(
            f"it was saved by a newer AHMM Studio (format version {document['version']}; "
            f"this one reads up to {version}). Update AHMM Studio to open it"
        )
    return document


def typed(value: Any, *kinds: type) -> Any:
    """Return `value` if it has one of these exact types, so that `true` is no number."""
    if type(value) not in kinds:
        raise TypeError(f"{str(value)[:40]!r} is not of type {kinds[0].__name__}")
    return value


@contextmanager
def reading(path: Path, *damage: type[Exception]) -> Iterator[None]:
    """Turn whatever goes wrong while reading `path` into one refusal that names it."""
    damage += (ValueError, TypeError, IndexError, OverflowError, RecursionError)
    try:
        yield
    except AhmmError as error:
        raise AhmmError(f"{path}: cannot open: {error}") from error
    except OSError as error:
        raise AhmmError(f"{path}: cannot open: {error.strerror or error}") from error
    except KeyError as error:
        raise AhmmError(f"{path}: cannot open: the file is damaged (missing: {error.args[0]})") from error
    except damage as error:
        raise AhmmError(f"{path}: cannot open: the file is damaged ({error})") from error


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Call inside `reading(path)`."""
    return check_header(json.loads(path.read_bytes()), kind, version)


def write_document(path: Path, kind: str, version: int, fields: dict[str, Any]) -> None:
    make_folder(path.parent)
    write_atomic(path, json.dumps(header(kind, version) | fields, indent=2) + "\n")


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AhmmError(f"{folder}: cannot create the folder: {error.strerror or error}") from error
    return folder
