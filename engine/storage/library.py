"""The model library: the shipped model, and the user's own in their data folder.

`library.json` gives each file its name and says which is the default. Files are named by the library and
never by the user, so any text is a safe model name.
"""

import shutil
import threading
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from engine.atomic import atomic_path
from engine.errors import AhmmError
from engine.estimator.model_file import ModelInfo, read_model_info, shipped_model_path
from engine.paths import data_folder
from engine.storage.documents import make_folder, read_document, reading, typed, write_document

FORMAT_VERSION = 1
MODEL_SUFFIX = ".safetensors"
_MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class LibraryModel:
    """`info` is None if the file cannot be read, and `problem` then says why."""

    name: str
    path: Path
    shipped: bool
    is_default: bool
    info: ModelInfo | None
    problem: str = ""


@dataclass
class _Index:
    names: dict[str, str] = field(default_factory=dict)
    """File name to model name."""
    default: str = ""
    """A file name, or empty for the shipped model."""


class ModelLibrary:
    """Thread-safe. Every call reads the folder afresh, so that several windows can share it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder() / "models"
        self._index_path = self.folder / "library.json"
        self._lock = threading.RLock()
        self._checked: dict[tuple[Path, int], ModelInfo] = {}

    def models(self) -> list[LibraryModel]:
        """The shipped model, then the user's by name."""
        index = self._read_index()
        default = self.default_path()
        own = [self._describe(path, index.names.get(path.name), path == default) for path in self._files()]
        own.sort(key=lambda model: model.name.casefold())
        return [self._describe(shipped_model_path(), None, default is None), *own]

    def default_path(self) -> Path | None:
        """The model to fold with; None for the shipped one."""
        default = self._read_index().default
        return next((path for path in self._files() if path.name == default), None)

    def add(self, source: Path, name: str = "") -> LibraryModel:
        """Check a model file and copy it in. A name already taken gets a number."""
        info = read_model_info(source)
        with self._lock:
            index = self._read_index()
            name = self.free_name(name or info.name or source.stem)
            path = make_folder(self.folder) / f"{uuid.uuid4().hex[:16]}{MODEL_SUFFIX}"
            _copy(source, path)
            index.names[path.name] = name
            try:
                self._write_index(index)
            except AhmmError:
                path.unlink()
                raise
        return LibraryModel(name, path, shipped=False, is_default=False, info=info)

    def free_name(self, wanted: str) -> str:
        """`wanted`, tidied, with a number added if a model already has that name."""
        taken = {model.name.casefold() for model in self.models()}
        stem = name = _tidy(wanted) or "Model"
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem} ({number})"
        return name

    def export(self, model: LibraryModel, target: Path) -> None:
        if target.resolve() == shipped_model_path().resolve():
            raise AhmmError("The shipped model cannot be overwritten.")
        if target.resolve().parent == self.folder.resolve():
            raise AhmmError(f"{target}: choose a folder outside the model library")
        _copy(model.path, target)

    def rename(self, model: LibraryModel, name: str) -> None:
        _refuse_shipped(model, "renamed")
        name = _tidy(name)
        if not name:
            raise AhmmError("A model needs a name.")
        with self._lock:
            if any(
                other.name.casefold() == name.casefold() and other.path != model.path
                for other in self.models()
            ):
                raise AhmmError(f"There is already a model called “{name}”.")
            index = self._read_index()
            index.names[model.path.name] = name
            self._write_index(index)

    def delete(self, model: LibraryModel) -> None:
        """If it was the default, the shipped model takes over."""
        _refuse_shipped(model, "deleted")
        with self._lock:
            try:
                model.path.unlink(missing_ok=True)
            except OSError as error:
                raise AhmmError(f"{model.path}: cannot delete: {error.strerror}") from error
            index = self._read_index()
            index.names.pop(model.path.name, None)
            self._write_index(index)

    def make_default(self, model: LibraryModel) -> None:
        read_model_info(model.path)
        with self._lock:
            index = self._read_index()
            index.default = "" if model.shipped else model.path.name
            self._write_index(index)

    def _files(self) -> list[Path]:
        return [path for path in self.folder.glob(f"*{MODEL_SUFFIX}") if not path.name.startswith(".")]

    def _describe(self, path: Path, name: str | None, is_default: bool) -> LibraryModel:
        shipped = path == shipped_model_path()
        try:
            key = (path, path.stat().st_mtime_ns)
            if key not in self._checked:
                self._checked[key] = read_model_info(path)
        except (AhmmError, OSError) as error:
            return LibraryModel(name or path.stem, path, shipped, is_default, None, str(error))
        info = self._checked[key]
        return LibraryModel(name or info.name, path, shipped, is_default, info)

    def _read_index(self) -> _Index:
        with reading(self._index_path):
            if not self._index_path.exists():
                return _Index()
            document = read_document(self._index_path, "library", FORMAT_VERSION)
            names = {file: typed(name, str) for file, name in typed(document["names"], dict).items()}
            return _Index(names, typed(document["default"], str))

    def _write_index(self, index: _Index) -> None:
        write_document(self._index_path, "library", FORMAT_VERSION, vars(index))


def _tidy(name: str) -> str:
    return " ".join(name.split())[:_MAX_NAME_LENGTH].strip()


def _refuse_shipped(model: LibraryModel, what: str) -> None:
    if model.shipped:
        raise AhmmError(f"The shipped model cannot be {what}.")


def _copy(source: Path, target: Path) -> None:
    with atomic_path(target) as draft:
        shutil.copyfile(source, draft)
