"""Compiles the kernels once an install, in a process of its own: the compiler holds the GIL for seconds.

Run as a module, this is that process. Before each step it prints the package, a tab and what it is about to
do.
"""

import hashlib
import importlib.metadata
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, Signal

import engine
from engine.paths import cache_folder

PACKAGES = ("folding", "h1mm")
"""The engine's packages that have a `warm_up`, in the order in which a new user needs them."""

_log = logging.getLogger(__name__)


def stamp_path() -> Path:
    """A file that exists once this install's kernels are in the cache; it is deleted along with them."""
    sources = [
        path for path in Path(engine.__file__).parent.rglob("*.py") if b"engine.jit" in path.read_bytes()
    ]
    install = [sys.version, importlib.metadata.version("numba")]
    install += sorted(f"{path} {path.stat().st_mtime_ns}" for path in sources)
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
    return folder / f"compiled-{hashlib.sha256(ascii(install).encode()).hexdigest()[:16]}"


class KernelCompiler(QObject):
    """`finished` is emitted even on failure: the kernels are then compiled on first use, with a pause."""

    step_started = Signal(str, list)
    """What is being done, and the packages that are still to be compiled."""
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read_steps)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._fail)

    def start(self) -> None:
        if stamp_path().exists():
            self.finished.emit()
            return
        # Start beside the packages, so that a folder of the user's called "engine" cannot shadow ours.
        self._process.setWorkingDirectory(str(Path(__file__).parents[1]))
        self.step_started.emit("Preparing for this computer", list(PACKAGES))
        self._process.start(sys.executable, ["-X", "utf8", "-m", __name__])

    def stop(self) -> None:
        self._process.blockSignals(True)
        self._process.kill()
        self._process.waitForFinished()

    def _read_steps(self) -> None:
        while self._process.canReadLine():
            package, _, step = self._process.readLine().toStdString().strip().partition("\t")
            if package in PACKAGES:
                self.step_started.emit(step, list(PACKAGES[PACKAGES.index(package) :]))

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._finish(1)

    def _finish(self, status: int) -> None:
        if status:
            reason = self._process.readAllStandardError().toStdString() or self._process.errorString()
            _log.error("Compiling the kernels failed: %s", reason)
        self.finished.emit()


def compile_kernels() -> None:
    for package in PACKAGES:
        for step in importlib.import_module(f"engine.{package}").warm_up():
            print(package, step, sep="\t", flush=True)
    with suppress(OSError):
        stamp = stamp_path()
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()


if __name__ == "__main__":
    compile_kernels()
