"""Seeded properties: writing then reading is the identity, and damage never gives a traceback."""

import gzip
import random
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import AhmmError
from engine.formats import ImportReport, read_reactivities, read_records, read_text, write_records
from engine.formats.writing import WRITERS
from engine.rna import Record, Structure

AWKWARD = [
    "a|b/../c",
    "<b>x</b>&y",
    "=1+1",
    "-o",
    "'=x",
    '"q',
    "#1",
    ">x",
    "7",
    "sequence",
    "LOCUS",
    "é,;",
    "G",
]
WORDS = st.sampled_from(AWKWARD) | st.text(
    st.characters(min_codepoint=33, max_codepoint=126), min_size=1, max_size=8
)


@st.composite
def structures(draw, length):
    order = draw(st.permutations(range(length)))
    count = draw(st.integers(0, length // 2))
    energy = draw(st.none() | st.floats(-500, 50))
    return Structure(length, zip(order[:count], order[count : 2 * count], strict=True), energy)


@st.composite
def records(draw):
    sequence = draw(st.text("ACGUACGUNRYΨI", min_size=3, max_size=90).filter(lambda text: text != "NAN"))
    folds = draw(st.lists(structures(len(sequence)), max_size=3))
    description = " ".join(draw(st.lists(WORDS, max_size=2)))
    return Record(draw(WORDS), sequence, tuple(folds), description, draw(WORDS), draw(WORDS))


def as_held_by(format, record):
    if format not in ("tsv", "jsonl"):
        record = replace(record, family="", source="")
    if format in ("ct", "bpseq") and not record.structures:
        return replace(record, structures=(Structure(len(record.sequence)),))
    return replace(record, structures=()) if format == "fasta" else record


@pytest.mark.parametrize("format", WRITERS)
@given(batch=st.lists(records(), min_size=1, max_size=3, unique_by=lambda record: record.name))
def test_write_then_read_is_the_identity(format, batch):
    expected = [as_held_by(format, record) for record in batch]
    found = list(read_text("".join(write_records(batch, format))))
    assert found == expected
    energies = [[each.energy for record in side for each in record.structures] for side in (found, expected)]
    assert energies[0] == energies[1]


def mutate(data, chance):
    pieces = [
        *(bytes([byte]) for byte in b'\n\n\t ,;"()[]<>{}.-&#:019AUe\xff'),
        b"//\n",
        b"9" * 5_000,
        b"-1",
        b"null",
    ]
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        stop = start + chance.choice([0, 0, 1, 1, 3, 20, len(data)])
        other = chance.randrange(len(data) + 1)
        data = (
            data[:start] + chance.choice([b"", chance.choice(pieces), data[other : other + 30]]) + data[stop:]
        )
    return data


def test_mutated_files_give_a_result_or_our_own_error(cases, tmp_path):
    batch = list(read_records([cases / "alternatives.dbn", cases / "interleaved_wuss.sto"]))
    samples = [path.read_bytes() for path in sorted(cases.iterdir()) if path.suffix != ".json"]
    samples += ["".join(write_records(batch, format)).encode() for format in WRITERS]
    samples += [samples[-2].replace(b"\t", b","), gzip.compress(samples[0], mtime=0)]
    chance, path, report, accepted = random.Random(0), tmp_path / "mutant", ImportReport(), 0
    for sample in samples * 40:
        path.write_bytes(mutate(sample, chance))
        read = list(read_records([path], report))
        accepted += len(read)
        assert all(record.sequence.isupper() and "".join(write_records([record], "dbn")) for record in read)
        with suppress(AhmmError):
            assert len(read_reactivities(path, batch[0])) == len(batch[0].sequence)
    assert accepted > 300
    assert report.error_count > 300
    assert all(error.startswith(str(path)) and len(error) < 400 for error in report.errors)
