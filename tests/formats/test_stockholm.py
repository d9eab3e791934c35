import pytest

HEADER = "# STOCKHOLM 1.0\n"
ROWS = "a/1-8  GGAAAACC\nb\t-GAA.ACC\n#=GC SS_cons <<____>>\n"
READ = [("a/1-8", "GGAAAACC", "((....))"), ("b", "GAAACC", "(...).")]


@pytest.mark.parametrize(
    "text", [HEADER + ROWS + "//\n", HEADER + ROWS, ROWS, "#STOCKHOLM 1.1\n" + ROWS.lower()]
)
def test_the_consensus_is_projected_through_gaps(read, text):
    assert read(text.replace("#=gc ss_cons", "#=GC SS_cons")).rows == READ


def test_a_sequences_own_line_wins(read):
    result = read(HEADER + "#=GF ID toy\n#=GS b DE the  second\n" + ROWS + "#=GR b SS ........\n//\n")
    assert result.rows == [READ[0], ("b", "GAAACC", "......")]
    assert [(each.family, each.description) for each in result.records] == [
        ("toy", ""),
        ("toy", "the second"),
    ]


def test_further_consensus_lines_add_pseudoknots(read):
    text = HEADER + "a GGAΨCCAA\n#=GC SS_cons <<..>>..\n#=GC SS_cons_1 ...<...>\n"
    assert read(text).rows == [("a", "GGAΨCCAA", "((.[)).]")]


def test_several_alignments_and_one_without_structure(read):
    assert read(HEADER + ROWS + "//\n" + HEADER + "c ACGU\n//\n").rows == [*READ, ("c", "ACGU")]


def test_a_short_row_is_refused_alone(read):
    result = read(HEADER + "c GGA\n" + ROWS)
    assert result.errors == "file.txt: line 2: c: the row has 3 columns but the alignment has 8"
    assert result.rows == READ


@pytest.mark.parametrize(("consensus", "cause"), [("<<____>_", "position 1 opens"), ("<<__>>", "6 columns")])
def test_a_bad_consensus_refuses_its_alignment_only(read, consensus, cause):
    result = read(HEADER + ROWS.replace("<<____>>", consensus) + "//\n" + HEADER + ROWS)
    assert result.errors.startswith("file.txt: line 4: ")
    assert cause in result.errors
    assert result.rows == READ
