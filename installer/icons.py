"""The app's SVG icon in the formats that desktops want."""

import struct

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader, QImageWriter

from engine.paths import resource

SVG = resource("icons", "ahmm.svg")
_ICO_SIZES = (16, 24, 32, 48, 64, 256)
_ICNS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def png(size: int) -> bytes:
    reader = QImageReader(str(SVG))
    reader.setScaledSize(QSize(size, size))
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(reader.read())
    return bytes(buffer.data().data())


def ico() -> bytes:
    """For Windows. Qt can write this format and the next, but only with a single size."""
    images = [png(size) for size in _ICO_SIZES]
    directory = struct.pack("<HHH", 0, 1, len(images))
    offset = len(directory) + 16 * len(images)
    for size, image in zip(_ICO_SIZES, images, strict=True):
        directory += struct.pack("<BBBBHHII", size % 256, size % 256, 0, 0, 1, 32, len(image), offset)
        offset += len(image)
    return directory + b"".join(images)


def icns() -> bytes:
    """For macOS."""

    def block(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(content)) + content

    return block(b"icns", b"".join(block(kind, png(size)) for kind, size in _ICNS_SIZES.items()))
