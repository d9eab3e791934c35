"""The model library: the shipped model, and the user's own in their data folder.

A model's name is inside its file, so it travels with exports and may be any text. `library.json` says which
file is the default.
"""

import shutil
import threading
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

from engine.atomic import atomic_path
from engine.errors import AhmmError
from engine.estimator.model_file import ModelInfo, load_model, read_model_info, save_model, shipped_model_path
from engine.formats.safe_text import file_stem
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


class ModelLibrary:
    """Thread-safe. Every call reads the folder afresh, so that several windows can share it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder() / "models"
        self._index_path = self.folder / "library.json"
        self._lock = threading.Lock()
        self._checked: dict[tuple[Path, int, int, int], ModelInfo] = {}

    def models(self) -> list[LibraryModel]:
        """The shipped model, then the user's by name."""
        default = self.default_path()
        own = [self._describe(path, path == default) for path in self._files()]
        own.sort(key=lambda model: model.name.casefold())
        return [self._describe(shipped_model_path(), default is None), *own]

    def default_path(self) -> Path | None:
        """The model to fold with; None for the shipped one, which also stands in for a deleted default."""
        with reading(self._index_path):
            if not self._index_path.exists():
                return None
            default = typed(read_document(self._index_path, "library", FORMAT_VERSION)["default"], str)
        return next((path for path in self._files() if path.name == default), None)

    def add(self, source: Path, name: str = "") -> LibraryModel:
        """Check a model file and copy it in. A name already taken gets a number."""
        tensors, info = load_model(source)
        with self._lock:
            name = self._free_name(name or info.name or source.stem)
            path = make_folder(self.folder) / f"{file_stem(name)[:30]}-{uuid.uuid4().hex[:8]}{MODEL_SUFFIX}"
            save_model(path, tensors, replace(info, name=name))
        return self._describe(path, is_default=False)

    def _free_name(self, wanted: str) -> str:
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
        with atomic_path(target) as draft:
            shutil.copyfile(model.path, draft)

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
            tensors, info = load_model(model.path)
            save_model(model.path, tensors, replace(info, name=name))

    def delete(self, model: LibraryModel) -> None:
        _refuse_shipped(model, "deleted")
        try:
            model.path.unlink(missing_ok=True)
        except OSError as error:
            raise AhmmError(f"{model.path}: cannot delete: {error.strerror}") from error

    def make_default(self, model: LibraryModel) -> None:
        read_model_info(model.path)
        default = "" if model.shipped else model.path.name
        write_document(self._index_path, "library", FORMAT_VERSION, {"default": default})

    def _files(self) -> list[Path]:
        return list(self.folder.glob(f"[!.]*{MODEL_SUFFIX}"))

    def _describe(self, path: Path, is_default: bool) -> LibraryModel:
        shipped = path == shipped_model_path()
        try:
            status = path.stat()
            key = (path, status.st_ino, status.st_mtime_ns, status.st_size)
            if key not in self._checked:
                self._checked[key] = read_model_info(path)
        except (AhmmError, OSError) as error:
            return LibraryModel(path.stem, path, shipped, is_default, None, str(error))
        return LibraryModel(self._checked[key].name, path, shipped, is_default, self._checked[key])


def _tidy(name: str) -> str:
    return " ".join(name.split())[:_MAX_NAME_LENGTH].strip()


def _refuse_shipped(model: LibraryModel, what: str) -> None:
    if model.shipped:
        raise AhmmError(f"The shipped model cannot be {what}.")
