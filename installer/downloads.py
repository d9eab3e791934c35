"""Fetches CPython from conda-forge and wheels through pip, for any target, into a cache."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from installer.product import LINUX, OLDEST_MACOS, PYTHON, Target
from installer.tools import BuildError, run, sha256
from run import CPU_TORCH_INDEX


def micromamba_create(target: Target, cache: Path, *arguments: str) -> Any:
    """Only ever solves or downloads: an install would write this machine's paths into signed binaries."""
    variables = {"CONDA_PKGS_DIRS": str(cache / "conda" / target.conda_platform)}
    variables["CONDA_OVERRIDE_OSX"] = OLDEST_MACOS
    with TemporaryDirectory() as unused:
        command = ["micromamba", "create", "--yes", "--json", "--prefix", str(Path(unused, "python"))]
        command += ["--platform", target.conda_platform, "--override-channels", "--channel", "conda-forge"]
        return json.loads(run(*command, *arguments, variables=variables))


def python_archives(target: Target, cache: Path) -> list[Path]:
    """The locked conda packages, each checked against its hash."""
    lines = target.python_lock.read_text(encoding="utf-8").splitlines()
    hashes = {name: digest for digest, name in (line.split() for line in lines if not line.startswith("#"))}
    folder = cache / "conda" / target.conda_platform

    def downloaded() -> dict[str, Path]:
        return {path.name: path for path in folder.rglob("*.conda") if path.name in hashes}

    if len(downloaded()) < len(hashes):
        specs = ("=".join(name.removesuffix(".conda").rsplit("-", 2)) for name in hashes)
        micromamba_create(target, cache, "--download-only", "--no-deps", *specs)
    archives = downloaded()
    for name, digest in hashes.items():
        if name not in archives or sha256(archives[name]) != digest:
            raise BuildError(f"{name} in {folder} is not the file that {target.python_lock.name} names")
    return [archives[name] for name in hashes]


def pip(action: str, target: Target, *arguments: str | Path) -> str:
    """pip for another system. It cannot resolve there, so it is only given complete lists."""
    tags = [word for tag in target.wheel_tags for word in ("--platform", tag)]
    options = ["--no-deps", "--only-binary", ":all:", "--python-version", PYTHON, *tags]
    return run(sys.executable, "-m", "pip", action, *options, *arguments)


def download_wheels(target: Target, cache: Path, *requirements: str | Path) -> Path:
    """Returns the folder that holds them. The network is used only if one is missing there."""
    folder = cache / "wheels" / target.name
    folder.mkdir(parents=True, exist_ok=True)
    arguments = ("--dest", folder, "--find-links", folder, *requirements)
    sources: list[list[str]] = [["--no-index"], []]
    if target is LINUX:  # Elsewhere, PyPI's torch is the CPU build.
        sources.append(["--extra-index-url", CPU_TORCH_INDEX])
    for source in sources[:-1]:
        try:
            pip("download", target, *source, *arguments)
        except BuildError:
            continue
        return folder
    pip("download", target, *sources[-1], *arguments)
    return folder
