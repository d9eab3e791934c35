import errno

import pytest

from engine import AhmmError
from engine.atomic import atomic_path, write_atomic


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path):
    target = tmp_path / "work.txt"
    write_atomic(target, "old")
    with pytest.raises(AhmmError, match=r"work\.txt: cannot save: No space"), atomic_path(target) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]
