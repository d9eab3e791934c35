import json
from pathlib import Path

import pytest

from engine import AhmmError, h1mm
from engine.h1mm.work import CurveRecorder, work_from_json, work_to_json


@pytest.fixture
def saved():
    return json.loads((Path(__file__).parent / "fixtures" / "work_v1.json").read_text())


def test_the_first_version_opens_and_saves_the_same(saved):
    work = work_from_json(saved)
    assert [work.data.spelled(index) for index in range(2)] == [list("ab"), list("aabb")]
    assert (work.model.states, work.trials[1].kind, work.options.seed) == (2, "HMM", 7)
    assert json.loads(json.dumps(work_to_json(work), default=lambda array: array.tolist())) == saved


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("version", 2, "newer"),
        ("data", {"codes": [0, 1, 0, 0, 1, 9]}, "do not match"),
        ("data", {"lengths": [2, 5]}, "do not match"),
        ("model", {"final": 9}, '"final" must be'),
        ("trials", [[1]], "damaged"),
        ("curves", [["s", 0, True, [1, 2], [0.0]]], "damaged"),
        ("options", {"states": "many"}, "damaged"),
    ],
)
def test_damage_is_refused(saved, key, value, reason):
    saved[key] = saved[key] | value if isinstance(value, dict) else value
    with pytest.raises(AhmmError, match=reason):
        work_from_json(saved)


def test_curves_keep_only_the_ends_of_flat_stretches(balanced):
    recorder = CurveRecorder()
    for score in (-3.0, -2.0, -2.0, -2.0, -2.0, -1.0):
        recorder.add(h1mm.FitProgress("stage", 0, True, {4: score}, balanced, ()))
    assert recorder.curves() == (("stage", 4, True, [1, 2, 5, 6], [-3, -2, -2, -1]),)
