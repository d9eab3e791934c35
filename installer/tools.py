"""Running programs and handling folders, for every step of a build."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import platformdirs

DEFAULT_CACHE = platformdirs.user_cache_path("ahmm-installer", appauthor=False)


class BuildError(Exception):
    """The message says what is wrong with the build."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: str | Path, variables: Mapping[str, str] | None = None, folder: Path | None = None) -> str:
    """Run a program and return its output, which is only shown if it fails."""
    program = shutil.which(command[0])
    if program is None:
        raise BuildError(f"this needs the program {command[0]}, which is not on PATH")
    result = subprocess.run(
        [program, *command[1:]],
        env={**os.environ, **(variables or {})},
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        raise BuildError(f"{Path(program).name} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return result.stdout


def write(path: Path, text: str, executable: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    path.chmod(0o755 if executable else 0o644)


def template(file: str, /, **values: str) -> str:
    """A file of templates/ with each @NAME@ filled in; shells and NSIS already use the dollar sign."""
    text = (Path(__file__).parent / "templates" / file).read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key.upper()}@", value)
    return text


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def files_in(folder: Path) -> Iterator[Path]:
    """Every regular file, symbolic links left out."""
    return (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_in(folder))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
