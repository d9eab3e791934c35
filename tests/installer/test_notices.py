import pytest

from installer.notices import notices_text, wheel_notice
from installer.tools import BuildError, write


def test_a_wheel_needs_a_licence_text_which_is_quoted(tmp_path):
    write(
        tmp_path / "METADATA", "Metadata-Version: 2.4\nName: thing\nVersion: 1.2\nLicense-Expression: MIT\n"
    )
    with pytest.raises(BuildError, match=r"thing 1\.2 brings no licence"):
        wheel_notice(tmp_path)
    write(tmp_path / "licenses/inner/terms.txt", "Permission is granted")
    text = notices_text([wheel_notice(tmp_path)])
    assert "thing 1.2: MIT" in text and "Permission is granted" in text
