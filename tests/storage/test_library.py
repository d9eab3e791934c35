import shutil
from pathlib import Path

import numpy as np
import pytest

from engine import AhmmError
from engine.estimator.model_file import ModelInfo, save_model, shipped_model_path
from engine.storage.library import ModelLibrary

INDEX = Path(__file__).parent / "fixtures" / "library_v1.json"


@pytest.fixture
def library():
    return ModelLibrary()


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "source.safetensors"
    save_model(
        path,
        {"w": np.ones(3, np.float32)},
        ModelInfo("Mine", "a test", "tables", "tables", scores={"f1": 0.5}),
    )
    return path


def listed(library):
    return [(model.name, model.is_default) for model in library.models() if not model.shipped]


def test_import_rename_default_export_and_delete(library, source, tmp_path):
    first, second = library.add(source), library.add(source)
    assert listed(library) == [("Mine", False), ("Mine (2)", False)]
    assert library.default_path() is None and library.models()[0].is_default
    library.rename(second, " ../CON:\n<b> ")
    library.make_default(second)
    assert listed(ModelLibrary()) == [("../CON: <b>", True), ("Mine", False)]
    assert library.default_path() == second.path
    library.export(first, tmp_path / "out.safetensors")
    assert (tmp_path / "out.safetensors").read_bytes() == source.read_bytes()
    library.delete(second)
    assert listed(library) == [("Mine", False)]
    assert library.default_path() is None and library.models()[0].is_default


def test_a_name_must_be_new_and_not_blank(library, source):
    library.add(source)
    other = library.add(source, "Other")
    for name, cause in (("mine", "already a model"), ("  ", "needs a name")):
        with pytest.raises(AhmmError, match=cause):
            library.rename(other, name)


def test_the_shipped_model_cannot_be_changed(library, source, tmp_path, monkeypatch):
    stand_in = Path(shutil.copy(shipped_model_path(), tmp_path))
    monkeypatch.setattr("engine.storage.library.shipped_model_path", lambda: stand_in)
    shipped, own = library.models()[0], library.add(source)
    for change in (
        lambda: library.delete(shipped),
        lambda: library.rename(shipped, "x"),
        lambda: library.export(own, shipped.path),
    ):
        with pytest.raises(AhmmError, match="shipped model cannot be"):
            change()
    assert stand_in.read_bytes() == shipped_model_path().read_bytes()


def test_a_damaged_model_is_refused_or_else_listed_with_the_reason(library, source):
    model = library.add(source)
    for path in (source, model.path):
        path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(AhmmError, match="damaged"):
        library.add(source)
    _, damaged = library.models()
    assert damaged.info is None and "damaged" in damaged.problem
    with pytest.raises(AhmmError, match="damaged"):
        library.make_default(damaged)


def test_version_1_of_the_index_opens_and_a_newer_one_does_not(library, source):
    library.folder.mkdir(parents=True)
    shutil.copy(source, library.folder / "0123456789abcdef.safetensors")
    shutil.copy(INDEX, library.folder / "library.json")
    assert listed(library) == [("Mine", True)]
    (library.folder / "library.json").write_text(INDEX.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(AhmmError, match="newer AHMM Studio"):
        library.models()
