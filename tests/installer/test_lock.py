import re

import pytest
from packaging.utils import canonicalize_name

from installer import downloads
from installer.lock import project_requirements
from installer.product import LINUX, TARGETS, Target
from installer.tools import BuildError, sha256, write


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_the_locks_satisfy_the_project(target):
    """If this fails, run `python -m installer.lock`."""
    pins = dict(re.findall(r"(?m)^(\S+)==(\S+) --hash=sha256:\w{64}$", target.wheel_lock.read_text()))
    for requirement in project_requirements():
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    assert not [name for name in pins if "nvidia" in name or "cuda" in name]


def test_a_download_that_differs_from_the_lock_is_refused(tmp_path, monkeypatch):
    archive = tmp_path / "conda/linux-64/python-3.11.0-0.conda"
    write(archive, "as locked")
    write(tmp_path / "lock.txt", f"# heading\n{sha256(archive)}  {archive.name}\n")
    monkeypatch.setattr(Target, "python_lock", tmp_path / "lock.txt")
    assert downloads.python_archives(LINUX, tmp_path) == [archive]
    write(archive, "changed")
    with pytest.raises(BuildError, match="is not the file"):
        downloads.python_archives(LINUX, tmp_path)
