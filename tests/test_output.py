import json
import os
import stat

import pytest
import soundfile

from lvqstream.errors import LvqstreamError
from lvqstream.output import atomic_path
from lvqstream.report.style import picture
from lvqstream.stored import FileKind
from lvqstream.stream import Stream
from tests.factories import RATE, hum, hum_model
from tests.sources.audio.media import sweep, write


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


def _model(path):
    hum_model().save(path)


def _edited(encoding, **layout):
    def write(path):
        path.write_text(json.dumps(json.loads(hum_model().to_json()), **layout), encoding)

    return write


def _state(path):
    FileKind("lvqstream-track", 1, "state file", "", 1 << 20).write_checked(path, [])


def _evidence(path):
    Stream(hum_model()).evidence.save(path)


def _audio(kind):
    return lambda path: soundfile.write(path, hum("new", 1), RATE, format=kind)


def _picture(path):
    with picture(path, (1, 1)):
        pass


MODELS = {
    "model": _model,
    "indented, with a BOM": _edited("utf-8-sig", indent=4),
    "UTF-16": _edited("utf-16", indent=4),
    "cut short": lambda path: path.write_bytes(hum_model().to_json()[:900]),
}
OTHERS = {
    "state": _state,
    "state with sorted keys": lambda path: path.write_text(
        json.dumps({"content": [0] * 9999, "format": "lvqstream-track"})
    ),
    **{kind: _audio(kind) for kind in ("WAV", "FLAC", "OGG", "MP3", "AIFF", "NIST")},
    "M4A": lambda path: write(path.with_suffix(".m4a"), sweep(1)).rename(path),
    "AMR": lambda path: path.write_bytes(b"#!AMR\n" + b"\x7c" * 99),
    "manifest": lambda path: path.write_text("Label;File name;status\nnew;a.wav;ok\n", "utf-8-sig"),
    "speed log": lambda path: path.write_text("time_s,speed_kmh\n0,50\n"),
}
KEPT = MODELS | OTHERS | {"evidence": _evidence}


@pytest.mark.parametrize("existing", KEPT)
@pytest.mark.parametrize("save", [_model, _evidence, _picture])
def test_a_file_is_replaced_only_by_its_own_kind_whatever_its_name(tmp_path, existing, save):
    KEPT[existing](path := tmp_path / "a.png")
    before, inode = path.read_bytes(), path.stat().st_ino
    if (existing in MODELS and save is _model) or KEPT[existing] is save:
        save(path)
        assert path.stat().st_ino != inode
    else:
        with pytest.raises(LvqstreamError, match=r"a\.png: holds .* choose another name"):
            save(path)
        assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "jpg", "tif", "webp", "eps"])
def test_a_picture_can_be_drawn_again(tmp_path, suffix):
    for save in (_picture, _picture, _model):
        save(tmp_path / f"a.{suffix}")


def test_a_model_that_appears_while_a_result_is_written_stays(tmp_path):
    with pytest.raises(LvqstreamError, match="holds a model"), atomic_path(tmp_path / "a") as new:
        new.write_text("<!doctype html>")
        _model(tmp_path / "a")
    assert (tmp_path / "a").read_bytes() == hum_model().to_json()
