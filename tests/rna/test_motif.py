import pytest

from engine import AhmmError
from engine.rna.motif import find_motif


def starts(sequence, motif):
    return [match.start for match in find_motif(sequence, motif)]


def test_iupac_letters_stand_for_their_bases():
    assert find_motif("CCGAAACCGUGACGCCA", "GNRA") == [range(2, 6), range(8, 12)]


def test_overlapping_matches_are_all_found():
    assert starts("AAAAC", "AA") == [0, 1, 2]


def test_case_spaces_and_t_do_not_matter():
    assert starts("GGCUUCGGCC", " tt cg ") == [3]


def test_an_ambiguous_base_matches_only_what_it_must_be():
    assert starts("ARNΨ", "A") == [0]
    assert starts("ARNΨ", "R") == [0, 1]
    assert starts("ARNΨ", "N") == [0, 1, 2, 3]
    assert starts("AUNΨ", "U") == [1, 3]
    assert starts("AUNΨ", "ψ") == [3]


def test_an_empty_motif_matches_nothing():
    assert find_motif("ACGU", " ") == []


@pytest.mark.parametrize("motif", ["A.*", "[AC]", "GE"])
def test_other_characters_are_refused(motif):
    with pytest.raises(AhmmError, match="is not a base"):
        find_motif("ACGU", motif)
