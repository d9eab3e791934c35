import sys

import pytest

from ahmm_gui import kernel_cache
from ahmm_gui.kernel_cache import KernelCompiler, compile_kernels, stamp_path


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))


def run(qtbot, shell):
    compiler, steps = KernelCompiler(shell), []
    compiler.step_started.connect(lambda step, left: steps.append((step, left)))
    with qtbot.waitSignal(compiler.finished, timeout=60_000):
        compiler.start()
    return steps


def test_each_step_says_which_packages_are_left(qtbot, shell, monkeypatch, tmp_path):
    (tmp_path / "quick_compiler.py").write_text("print('folding\\tΔ first\\nnoise\\nh1mm\\tsecond')", "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(kernel_cache, "__name__", "quick_compiler")
    assert run(qtbot, shell)[1:] == [("Δ first", ["folding", "h1mm"]), ("second", ["h1mm"])]


def test_once_compiled_no_process_is_started(qtbot, shell, monkeypatch):
    monkeypatch.setattr(kernel_cache, "PACKAGES", ())
    compile_kernels()
    assert run(qtbot, shell) == []


def test_a_failure_is_logged_and_holds_nothing_up(qtbot, shell, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    run(qtbot, shell)
    assert "Compiling the kernels failed" in caplog.text
    assert not stamp_path().exists()
