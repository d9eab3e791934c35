import gzip
import io
import json

import pytest

from engine.cli import main

GOOD = ">good\nGGCACTTCGGTGCC\n(((((....)))))\n"
BAD = ">bad\nGGCACUUCGGUGCC\n(((((....)))).\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"good.fa": GOOD, "bad.fa": BAD, "mixed.fa": BAD + GOOD}.items():
        (tmp_path / name).write_text(text)


def test_results_go_to_standard_output_and_notes_to_standard_error(capsys):
    assert main(["convert", "good.fa"]) == 0
    assert capsys.readouterr() == (GOOD.replace("T", "U"), "note: T read as U\n")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(capsys, monkeypatch, pack):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(GOOD.encode("utf-16")))))
    assert main(["convert", "-", "--format", "jsonl"]) == 0
    assert json.loads(capsys.readouterr().out)["structures"][0]["pairs"][0] == [1, 14]


def test_good_records_go_through_and_the_status_tells(capsys, tmp_path):
    assert main(["convert", "absent.fa", "mixed.fa", "-o", "out.bpseq"]) == 1
    assert (tmp_path / "out.bpseq").read_text().startswith("#Name: good\n1 G 14\n")
    first, second, _ = capsys.readouterr().err.splitlines()
    assert first.startswith("ahmm: absent.fa: cannot read")
    assert second == "ahmm: mixed.fa: line 3: bad: '(' at position 1 opens a pair that is never closed"


@pytest.mark.parametrize(
    ("source", "output"), [("bad.fa", "good.fa"), ("mixed.fa", "mixed.fa"), (".", "mixed.fa")]
)
def test_a_refusal_loses_nothing(tmp_path, source, output):
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    assert main(["convert", source, "-o", output]) == 1
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_a_clean_file_converts_in_place(tmp_path):
    assert main(["convert", "good.fa", "-o", "good.fa"]) == 0
    assert (tmp_path / "good.fa").read_text() == ">good\nGGCACUUCGGUGCC\n"


def test_an_output_that_cannot_be_saved_is_named(capsys):
    assert main(["convert", "good.fa", "-o", "absent/out.ct"]) == 1
    assert "absent/out.ct: cannot save" in capsys.readouterr().err
