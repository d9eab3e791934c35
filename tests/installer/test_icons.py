import pytest
from PySide6.QtGui import QImageReader

from installer import icons


@pytest.mark.parametrize(("kind", "sizes"), [("ico", {16, 32, 48, 256}), ("icns", {32, 128, 256, 1024})])
def test_qt_reads_the_icon_in_each_size(qapp, tmp_path, kind, sizes):
    path = tmp_path / f"icon.{kind}"
    path.write_bytes(getattr(icons, kind)())
    reader = QImageReader(str(path))
    images = [reader.read() for number in range(reader.imageCount()) if reader.jumpToImage(number)]
    assert {image.width() for image in images} >= sizes
    for image in images:
        middle = image.width() // 2
        assert (image.pixelColor(0, 0).alpha(), image.pixelColor(middle, middle).alpha()) == (0, 255)
