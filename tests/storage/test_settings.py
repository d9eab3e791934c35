from pathlib import Path

import pytest

from engine import AhmmError
from engine.storage.settings import Settings, load_settings, save_settings, settings_path

FIXTURE = (Path(__file__).parent / "fixtures" / "settings_v1.json").read_text()
EXPECTED = Settings("dark", "/opt/java/bin/java", "/opt/VARNA.jar", 2, "/data", "", ("/data/tRNA.ahmm",))


def load(text, encoding="utf-8"):
    settings_path().parent.mkdir(exist_ok=True)
    settings_path().write_text(text, encoding)
    return load_settings()


def test_defaults_until_saved():
    assert load_settings() == Settings()
    save_settings(EXPECTED)
    assert load_settings() == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_still_opens_however_an_editor_saved_it(encoding):
    assert load(FIXTURE, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "newer AHMM Studio"),
        ('"dark"', '"pink"', "theme must be"),
        ('"threads": 2', '"threads": true', "not of type int"),
        ('"threads": 2', '"threads": -1', "negative"),
        ("}", "", "line 12"),
    ],
)
def test_newer_or_damaged_settings_are_refused_with_the_reason(old, new, cause):
    with pytest.raises(AhmmError, match=f"settings.json: cannot open: .*{cause}"):
        load(FIXTURE.replace(old, new))


def test_recent_files_are_the_ten_newest_without_repeats(tmp_path):
    settings = Settings()
    for number in [*range(12), 5]:
        settings = settings.with_recent(tmp_path / str(number))
    assert [int(Path(name).name) for name in settings.recent_files] == [5, 11, 10, 9, 8, 7, 6, 4, 3, 2]
