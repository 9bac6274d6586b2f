"""Fixtures for live drives, shared by the tests of `live` and of its commands."""

from contextlib import ExitStack, closing
from itertools import count

import pytest

from tests.factories import hum_model
from tests.live.rig import Adapter, FakeMicrophone, Running, SoundServer, pcm


@pytest.fixture(scope="session")
def model_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "hum.json"
    hum_model().save(path)
    return path


@pytest.fixture
def fake_microphone(monkeypatch):
    microphone = FakeMicrophone()
    monkeypatch.setattr("lvqstream.live.inputs.Microphone", microphone.open)
    return microphone


@pytest.fixture
def server(monkeypatch):
    with closing(SoundServer()) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def worn(server):
    """The samples that the microphone is hearing, over and over."""
    samples = pcm("worn")
    server.play(samples)
    return samples


@pytest.fixture
def adapter(tmp_path, monkeypatch):
    monkeypatch.setenv("CAN_CONFIG", '{"sleep_after_open": 0}')
    adapter = Adapter(tmp_path)
    yield adapter
    adapter.unplug()


@pytest.fixture
def start(tmp_path):
    """Starts the command, and kills it after the test if it still runs."""
    numbers = count()
    with ExitStack() as cleanup:
        yield lambda *arguments, **options: cleanup.enter_context(
            closing(Running(tmp_path / f"run{next(numbers)}", arguments, **options))
        )
