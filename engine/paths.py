"""Where shipped resources and the user's own files live. `AHMM_HOME` moves all of the latter."""

import os
from pathlib import Path

import platformdirs

_FOLDERS = platformdirs.PlatformDirs("ahmm", appauthor=False)


def resource(*parts: str) -> Path:
    """A shipped file: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "_resources"
    return (installed if installed.is_dir() else package.parent / "resources").joinpath(*parts)


def _user_folder(kind: str, default: Path) -> Path:
    home = os.environ.get("AHMM_HOME")
    return Path(home, kind) if home else default


def data_folder() -> Path:
    """Models, training checkpoints and recovered work."""
    return _user_folder("data", _FOLDERS.user_data_path)


def config_folder() -> Path:
    """Settings and the list of recent files."""
    return _user_folder("config", _FOLDERS.user_config_path)


def log_folder() -> Path:
    """The window's log."""
    return _user_folder("log", _FOLDERS.user_log_path)


def cache_folder() -> Path:
    """Compiled kernels; safe to delete."""
    return _user_folder("cache", _FOLDERS.user_cache_path)
