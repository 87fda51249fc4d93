import os

import pytest

from bellpull.core.atomic_write import atomic_write


def test_the_old_content_stays_until_the_new_is_whole(tmp_path):
    path, checked = tmp_path / "file", []
    path.write_bytes(b"old")
    with atomic_write(
        path, before_replace=lambda draft: checked.extend([path.read_bytes(), draft.read_bytes()])
    ) as file:
        file.write(b"new")
    assert checked == [b"old", b"new"]
    assert path.read_bytes() == b"new"
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_a_failed_check_changes_nothing_and_leaves_nothing(tmp_path):
    def refuse(_draft):
        raise LookupError

    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(LookupError), atomic_write(path, before_replace=refuse) as file:
        file.write(b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]
