import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.formats.safe_text import csv_text, distinct_paths, plain_cell, spreadsheet_cell


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-o", "-1+1", "@SUM(A1)", " =1", "\t1"])
def test_formulas_become_text(text):
    assert spreadsheet_cell(text) == "'" + text


@given(st.text("'=-+@ 1.a"))
def test_the_apostrophe_comes_off_again(text):
    assert plain_cell(spreadsheet_cell(text)) == text


def test_csv_keeps_cells_whole_and_numbers_numeric():
    text = csv_text([['a,"b"\nc', "=1+1", -7.1, "-7.1", None, "x\r=1"]])
    assert list(csv.reader(io.StringIO(text))) == [['a,"b"\nc', "'=1+1", "-7.1", "-7.1", "", "x =1"]]


def test_awkward_names_give_distinct_plain_files_inside_the_folder(tmp_path):
    (tmp_path / "kept.svg").write_text("mine")
    names = [
        "a|b/../c",
        "<b>x</b> & y",
        "=1+1",
        "-o",
        "..",
        "",
        "/etc/x",
        "C:\\x",
        "CON",
        "nul.1",
        "x",
        "X",
        "x_2",
    ]
    names += ["kept", "é" * 300, "é" * 301, "e\u0301" * 300, "a\0b"]
    paths = distinct_paths(tmp_path, names, ".svg")
    for path in paths:
        path.write_text("new")
    assert {path.parent for path in paths} == {tmp_path}
    assert len({path.name.casefold() for path in tmp_path.iterdir()}) == len(names) + 1
    assert (tmp_path / "kept.svg").read_text() == "mine"
    assert [path.stem for path in paths[:13]] == [
        "a_b___c", "b_x_b_y", "1+1", "o", "sequence", "sequence_2",
        "etc_x", "C_x", "_CON", "_nul.1", "x", "X_2", "x_2_2",
    ]  # fmt: skip
