"""Every test runs offscreen, seeded, and away from the user's own folders."""

import os

import pytest
from hypothesis import settings

from engine.paths import cache_folder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "kernels"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def ahmm_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("AHMM_HOME", str(home))
    return home
