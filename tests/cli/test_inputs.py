from pathlib import Path

import pytest

from engine.cli import main

FILES = {
    "a.dbn": ">a\nGGGAAACCC\n(((...)))\n",
    "b.dbn": ">b\nGCGAAACGC\n(((...)))\n",
    "a.shape": "1 0.5\n2 0.1\n",
}


@pytest.mark.parametrize(
    "line",
    [
        "evaluate a.dbn -o ./a.dbn",
        "evaluate a.dbn --shape a.shape -o a.shape",
        "draw a.dbn --shape a.shape --format jsonl -o a.shape",
        "fold a.dbn --shape a.shape -o a.shape",
        "train a.dbn -o a.dbn",
        "train a.dbn --valid b.dbn -o b.dbn",
    ],
)
def test_a_result_never_replaces_what_it_is_made_from(tmp_path, monkeypatch, capsys, line):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    assert main(line.split()) == 1
    assert "this is an input" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == FILES
