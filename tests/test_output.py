import os
import stat

import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.output import atomic_path
from tests.factories import hum_model


def test_a_model_is_not_saved_into_a_loop_of_links(tmp_path):
    (tmp_path / "a").symlink_to("b")
    (tmp_path / "b").symlink_to("a")
    for name in ("a", "a/m.json", "absent/../a"):
        with pytest.raises(LvqstreamError, match="loop of symbolic links"):
            hum_model().save(tmp_path / name)
    assert {path.name for path in tmp_path.iterdir() if path.is_symlink()} == {"a", "b"}


def test_the_content_is_synced_before_it_replaces_a_file_and_the_folder_after(
    tmp_path, monkeypatch
):
    output, synced = tmp_path / "out.txt", []
    output.write_text("old")
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, output.read_text()))
    )
    with atomic_path(output) as scratch:
        scratch.write_text("new")
    assert synced == [(output.stat().st_ino, "old"), (tmp_path.stat().st_ino, "new")]


def refuse_to_sync(monkeypatch, is_refused):
    def fsync(file):
        if is_refused(os.fstat(file).st_mode):
            raise OSError(5, "Input/output error")

    monkeypatch.setattr(os, "fsync", fsync)


def test_content_that_cannot_be_synced_leaves_the_old_file(tmp_path, monkeypatch):
    refuse_to_sync(monkeypatch, stat.S_ISREG)
    (tmp_path / "m.json").write_text("old")
    with pytest.raises(LvqstreamError, match="cannot write it: Input/output error"):
        hum_model().save(tmp_path / "m.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_system_that_cannot_sync_folders_is_still_written_to(tmp_path, monkeypatch):
    refuse_to_sync(monkeypatch, stat.S_ISDIR)
    with atomic_path(tmp_path / "out.txt") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "out.txt").read_text() == "new"
