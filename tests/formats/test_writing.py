"""What we write, as other programs read it."""

import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from Bio import SeqIO

from engine import AhmmError
from engine.formats import write_records
from engine.rna import Record, Structure

KNOT = "((((..[[[[..))))...]]]]."
FOLDS = (Structure.from_dot_bracket(KNOT, -3.5), Structure(24, [(0, 15)]))
RECORD = Record("a|b", "GCGCAAGACUAAGCGCAAAAGUCA", FOLDS, "a knot")
VARNA_JAR = Path(os.environ.get("VARNA_JAR", "/usr/share/java/varna.jar"))


def text_of(format, *records):
    return "".join(write_records(records, format))


def test_biopython_reads_fasta():
    long = Record("two words\n>x", "ACGU" * 50)
    parsed = SeqIO.parse(io.StringIO(text_of("fasta", RECORD, long)), "fasta")
    assert [(each.id, each.seq) for each in parsed] == [
        ("a|b", RECORD.sequence),
        ("two_words_>x", long.sequence),
    ]


def test_viennarna_reads_dot_bracket_and_ct(tmp_path):
    vienna = pytest.importorskip("RNA")
    for format in ("dbn", "ct"):
        (tmp_path / format).write_text(text_of(format, RECORD))
    with (tmp_path / "dbn").open() as file:
        _, header, sequence, (first, _) = vienna.file_fasta_read(file)
    assert (header.split()[0], sequence) == (">a|b", RECORD.sequence)
    assert list(vienna.ptable(first, vienna.BRACKETS_ANY))[1:] == (FOLDS[0].partners() + 1).tolist()
    with (tmp_path / "ct").open() as file:
        assert vienna.file_connect_read_record(file, "", 0)[1:4] == ["a|b a knot", RECORD.sequence, KNOT]


@pytest.mark.skipif(not (VARNA_JAR.exists() and shutil.which("java")), reason="needs Java and VARNA")
@pytest.mark.parametrize("format", ["dbn", "ct", "bpseq"])
def test_varna_draws_the_same_bases_and_pairs(format, tmp_path):
    source, figure = tmp_path / f"rna.{format}", tmp_path / "rna.svg"
    # VARNA joins all the blocks of a CT or BPSEQ file into one strand.
    source.write_text(text_of(format, RECORD if format == "dbn" else replace(RECORD, structures=FOLDS[:1])))
    java = ["java", "-Djava.awt.headless=true", "-cp", VARNA_JAR, "fr.orsay.lri.varna.applications.VARNAcmd"]
    subprocess.run([*java, "-i", source, "-o", figure, "-bpStyle", "simple"], check=True, timeout=120)
    svg = figure.read_text()
    assert "".join(re.findall(r">([A-Z ])</text", svg)) == RECORD.sequence
    assert svg.count('stroke="rgb(0%, 0%, 100%)"') == 8


def test_json_lines_are_one_based():
    record = Record("x", "GAAAC", (Structure(5, [(0, 4)]),))
    assert json.loads(text_of("jsonl", record)) == {
        "name": "x",
        "sequence": "GAAAC",
        "structures": [{"pairs": [[1, 5]]}],
    }


def test_tsv_holds_no_formula_and_no_stray_tab():
    _, row = text_of("tsv", Record("=1+1", "ACGU", description="a\tb\nc")).splitlines()
    assert row.split("\t") == ["'=1+1", "ACGU", "", "", "a b c", "", "", ""]


def test_a_record_that_the_format_cannot_hold_is_named_and_the_rest_written():
    tangle = Record("tangle", "A" * 62, (Structure(62, [(i, i + 31) for i in range(31)]),))
    with pytest.raises(AhmmError, match=r"tangle: .*use CT"):
        text_of("dbn", tangle)
    errors = []
    assert "".join(write_records([tangle, RECORD], "dbn", errors.append)) == text_of("dbn", RECORD)
    assert len(errors) == 1
