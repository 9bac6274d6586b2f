import os

from lvqstream.simulate.folder import LEDGER, OwnFolder


def test_a_checksum_is_on_the_disk_before_its_file_gets_its_name(tmp_path, monkeypatch):
    own, ledger, synced = OwnFolder(tmp_path, ["a.wav"]), tmp_path / LEDGER, []

    def fsync(file):
        if os.path.samestat(os.fstat(file), ledger.stat()):
            synced.append(("a.wav" in ledger.read_text(), (tmp_path / "a.wav").exists()))

    monkeypatch.setattr(os, "fsync", fsync)
    with own.writing("a.wav") as scratch:
        scratch.write_text("sound")
    assert synced == [(True, False)]
