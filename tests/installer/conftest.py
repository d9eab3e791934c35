import struct

import pytest

from installer.job import Job

_PROCESSORS = {"arm64": 0x0100000C, "x86_64": 0x01000007}


@pytest.fixture
def job(tmp_path):
    for name in ("work", "output"):
        (tmp_path / name).mkdir()
    return Job(tmp_path / "cache", tmp_path / "work", tmp_path / "output", fast=False)


def _image(processor, needs, signed, macos):
    commands = [struct.pack("<6I", 0x32, 24, 1, macos << 16, macos << 16, 0)]
    commands += [struct.pack("<6I104s", 0xC, 128, 24, 0, 0, 0, name.encode()) for name in needs]
    commands += [struct.pack("<4I", 0x1D, 16, 0, 0)] * signed
    body = b"".join(commands)
    return struct.pack("<8I", 0xFEEDFACF, _PROCESSORS[processor], 0, 6, len(commands), len(body), 0, 0) + body


@pytest.fixture
def mach_o():
    """Writes the headers of a macOS library, a universal one if given several processors."""

    def write(path, needs=(), processors=("arm64",), signed=True, macos=11):
        images = [_image(processor, needs, signed, macos) for processor in processors]
        if len(images) > 1:
            header = struct.pack(">2I", 0xCAFEBABE, len(images))
            for number, (processor, image) in enumerate(zip(processors, images, strict=True), start=1):
                header += struct.pack(">5I", _PROCESSORS[processor], 0, 4096 * number, len(image), 12)
            images = [part.ljust(4096, b"\0") for part in (header, *images)]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(images))
        path.chmod(0o755)
        return path

    return write
