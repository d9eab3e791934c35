import sys
from pathlib import Path

import distlib
import pytest

from installer.binaries import keep_only_arm64, read_binary


def test_reads_what_a_windows_program_needs():
    program = read_binary(Path(distlib.__file__).with_name("t64.exe"))
    assert program.format == "PE" and "kernel32.dll" in program.needed_files


@pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux program")
def test_reads_what_a_linux_program_needs():
    program = read_binary(Path("/bin/sh"))
    assert program.format == "ELF" and "libc.so.6" in program.needs


def test_text_is_no_binary(tmp_path):
    (tmp_path / "masses.txt").write_text("MZ,intensity")
    assert read_binary(tmp_path / "masses.txt") is None


def test_cuts_a_universal_library_down_to_its_arm64_part(tmp_path, mach_o):
    universal = mach_o(tmp_path / "both", ["@rpath/a"], processors=("x86_64", "arm64"))
    keep_only_arm64(universal)
    assert universal.read_bytes() == mach_o(tmp_path / "one", ["@rpath/a"]).read_bytes()
