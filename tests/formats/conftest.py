from pathlib import Path
from types import SimpleNamespace

import pytest

from engine.formats import ImportReport, read_records


@pytest.fixture
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file and import it. `rows` is (name, sequence, dot-bracket, …) a record."""

    def read(content, name="file.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        report = ImportReport()
        records = list(read_records([path], report))
        rows = [(each.name, each.sequence, *(s.dot_bracket() for s in each.structures)) for each in records]
        errors = "\n".join(report.errors).replace(str(path), name)
        return SimpleNamespace(records=records, rows=rows, errors=errors, notes="\n".join(report.notes))

    return read
