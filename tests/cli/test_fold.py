import json
import subprocess
import sys

import pytest

from engine.cli import main
from engine.formats import read_text

HAIRPIN, FOLD = "GGCGCACUUCGGUGCGCC", "(((((((....)))))))"


@pytest.fixture
def ahmm(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.fa").write_text(f">one\n{HAIRPIN}\n")

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


def test_dot_bracket_by_default(ahmm):
    assert ahmm("fold one.fa") == (0, f">one\n{HAIRPIN}\n{FOLD}\n", "")


@pytest.mark.parametrize("format", ["ct", "bpseq", "tsv", "jsonl"])
def test_every_format_reads_back(ahmm, format):
    (record,) = read_text(ahmm(f"fold one.fa --format {format}")[1])
    assert (record.sequence, record.reference.dot_bracket()) == (HAIRPIN, FOLD)


def test_json_parameters_can_be_edited_and_passed_back(ahmm, tmp_path):
    fields = json.loads(ahmm("fold one.fa --format jsonl --alternatives 3")[1])
    assert fields["pairs"][0] == [1, 18] and len(fields["alternatives"]) == 3
    assert sum(fields["parameters"]["eta"]["G" + base] for base in "ACGU") == pytest.approx(1)
    fields["parameters"]["delta"] = 0
    (tmp_path / "edited.json").write_text(json.dumps(fields))
    assert ahmm("fold one.fa --parameters edited.json")[1].endswith("." * 18 + "\n")


def test_constraints_are_one_based(ahmm):
    assert ahmm("fold one.fa --unpaired 1-2 --forbid 7:12")[1].endswith("..((((......))))..\n")
    assert ahmm("fold one.fa --constraint xx")[1].endswith("..(((((....)))))..\n")
    status, out, error = ahmm("fold one.fa --pair 1:11")
    assert (status, out) == (1, "") and "one: cannot force pair 1–11: G and G" in error


def test_reactivities_from_a_file_or_a_folder(ahmm, tmp_path):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/one.shape").write_text("".join(f"{i} 3.0\n" for i in range(1, 19)))
    (tmp_path / "two.fa").write_text(f">two\n{HAIRPIN}\n")
    opened = f">one\n{HAIRPIN}\n{'.' * 18}\n"
    assert ahmm("fold one.fa --shape profiles/one.shape")[:2] == (0, opened)
    status, out, error = ahmm("fold one.fa two.fa --shape profiles")
    assert (status, out) == (1, opened) and "no profile named after two" in error
    assert "several" in ahmm("fold one.fa two.fa --shape profiles/one.shape")[2]


def test_good_records_go_through_and_the_status_tells(ahmm, tmp_path):
    (tmp_path / "mixed.fa").write_text(f">enzyme\nMKLVFEQLLE\n>one\n{HAIRPIN}\n")
    status, out, error = ahmm("fold mixed.fa")
    assert status == 1 and FOLD in out and "protein" in error


def test_shards_split_the_records_exactly(ahmm, tmp_path):
    (tmp_path / "many.fa").write_text("".join(f">r{index}\n{HAIRPIN}\n" for index in range(5)))
    names = [[each.name for each in read_text(ahmm(f"fold many.fa --shard {k}/2")[1])] for k in (1, 2)]
    assert names == [["r0", "r2", "r4"], ["r1", "r3"]]


def test_evaluate(ahmm, tmp_path):
    rows = [
        "id\tfamily\tsequence\tstructure",
        f"a\tX\t{HAIRPIN}\t{FOLD}",
        f"b\tY\t{HAIRPIN}\t.((((((....)))))).",
    ]
    (tmp_path / "known.tsv").write_text("\n".join(rows))
    table = [line.split("\t") for line in ahmm("evaluate known.tsv")[1].splitlines()]
    assert table[1] == ["overall", "2", "0.9286", "1.0000", "0.9615"]
    assert table[3] == ["Y", "1", "0.8571", "1.0000", "0.9231"]
    assert ahmm("evaluate known.tsv --per-sequence")[1].splitlines()[2].startswith("b\tY\t18\t0.8571")
    assert "no reference" in ahmm("evaluate one.fa")[2]
    assert ahmm("evaluate known.tsv --crossing-only")[0] == 1


def test_folding_standard_input_never_imports_torch():
    program = (
        "import sys; from engine.cli import main; main(['fold', '-']); assert 'torch' not in sys.modules"
    )
    result = subprocess.run(
        [sys.executable, "-c", program], input=HAIRPIN, text=True, capture_output=True, check=True
    )
    assert FOLD in result.stdout
