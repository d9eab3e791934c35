"""Builds one system's installers and reports their sizes: `python installer/build.py linux|windows|macos`."""

import argparse
import sys
from pathlib import Path

if not __package__:  # Run as a file, so the checkout is not on the path yet.
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from installer import linux, macos, windows
from installer.job import Job
from installer.product import CHECKOUT
from installer.tools import DEFAULT_CACHE, BuildError, remove, size_of

_BUILDERS = {"linux": linux.build, "windows": windows.build, "macos": macos.build}


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the installers for one system.")
    parser.add_argument("system", choices=_BUILDERS)
    parser.add_argument("--output", type=Path, default=CHECKOUT / "dist", help="where the installers go")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="for downloads and unpacked files")
    parser.add_argument("--fast", action="store_true", help="do not compress, for a trial build")
    arguments = parser.parse_args()
    cache = arguments.cache.resolve()
    job = Job(cache, cache / "work" / arguments.system, arguments.output.resolve(), arguments.fast)
    try:
        remove(job.work)
        job.work.mkdir(parents=True)
        job.output.mkdir(parents=True, exist_ok=True)
        installers = _BUILDERS[arguments.system](job)
    except (BuildError, OSError) as error:
        sys.exit(f"build.py: {error}")
    installed = size_of(job.work)
    for path in installers:
        print(f"{path}: {path.stat().st_size / 1e6:.0f} MB, {installed / 1e6:.0f} MB once installed")


if __name__ == "__main__":
    main()
