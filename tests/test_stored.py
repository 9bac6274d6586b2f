import tracemalloc

import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.stored import FileKind


def kind(version=1, max_bytes=1 << 30):
    return FileKind("lvqstream-test", version, "list", "write it again", max_bytes)


def test_reading_a_small_file_reserves_little_memory_whatever_its_limit(tmp_path):
    kind().write_checked(tmp_path / "a.json", [1, 2])
    tracemalloc.start()
    try:
        assert kind().read_checked(tmp_path / "a.json", list[int]) == [1, 2]
        assert tracemalloc.get_traced_memory()[1] < 1 << 23
    finally:
        tracemalloc.stop()


def test_a_file_past_the_limit_is_refused(tmp_path):
    kind().write_checked(tmp_path / "a.json", [1] * (1 << 20))
    assert len(kind(max_bytes=3 << 20).read_checked(tmp_path / "a.json", list[int])) == 1 << 20
    with pytest.raises(LvqstreamError, match="at most 2 MB"):
        kind(max_bytes=2 << 20).read_checked(tmp_path / "a.json", list[int])


def test_only_an_earlier_version_is_migrated(tmp_path):
    kind(1).write_checked(tmp_path / "old.json", [1, 2])
    kind(2).write_checked(tmp_path / "new.json", [1, 2])
    for name, expected in (("old.json", [2, 1]), ("new.json", [1, 2])):
        assert kind(2).read_checked(tmp_path / name, list[int], lambda old: old[::-1]) == expected
