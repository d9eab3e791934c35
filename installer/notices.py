"""Gathers the licences of everything that an installer bundles."""

import json
import re
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import NamedTuple

from installer.tools import BuildError, files_in

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_QT_NOTE = """Used under version 3 of the GNU General Public License, whose text is in LICENSE.txt.
Source code: https://download.qt.io/official_releases/ (qt and QtForPython).
Notices of the components inside Qt: https://doc.qt.io/qt-6/licenses-used-in-qt.html"""
_NOTES = {
    "pyside6_essentials": _QT_NOTE,
    "shiboken6": _QT_NOTE,
    "libsqlite": "SQLite is in the public domain.",
}


class Notice(NamedTuple):
    name: str
    version: str
    licence: str
    text: str


def conda_notice(package: Path) -> Notice:
    """`package` is an unpacked conda package."""
    index = json.loads((package / "info" / "index.json").read_text(encoding="utf-8"))
    files = list(files_in(package / "info" / "licenses"))
    return _notice(index["name"], index["version"], index["license"], files)


def wheel_notice(dist_info: Path) -> Notice:
    metadata = PathDistribution(dist_info).metadata.json
    classifiers = [one.split(" :: ")[-1] for one in metadata.get("classifier", []) if "License ::" in one]
    licence = metadata.get("license_expression") or ", ".join(classifiers) or metadata.get("license", "")
    files = [path for path in files_in(dist_info) if _LICENCE_FILE.search(str(path.relative_to(dist_info)))]
    return _notice(str(metadata["name"]), str(metadata["version"]), str(licence).partition("\n")[0], files)


def _notice(name: str, version: str, licence: str, files: list[Path]) -> Notice:
    plain = [path for path in files if path.suffix.lower() not in (".docx", ".rtf", ".py", ".pyc")]
    texts = dict.fromkeys(path.read_text(encoding="utf-8", errors="replace").strip() for path in plain)
    text = _NOTES.get(name.lower()) or "\n\n- - -\n\n".join(texts)
    if not text:
        raise BuildError(f"{name} {version} brings no licence text; add a note on it to notices.py")
    return Notice(name, version, licence or "see below", text)


def notices_text(notices: list[Notice]) -> str:
    """A list of the components, then the licence of each."""
    ordered = sorted(notices, key=lambda notice: notice.name.lower())
    heading = (
        "This program bundles the following, built by conda-forge or published as Python wheels.\n"
        "The source code of each is published by its project under the name and version given.\n\n"
    )
    listing = "".join(f"{one.name} {one.version}: {one.licence}\n" for one in ordered)
    rule = "=" * 78
    return heading + listing + "".join(f"\n{rule}\n{one.name}\n{rule}\n\n{one.text}\n" for one in ordered)
