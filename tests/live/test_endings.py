"""How a drive's failure reaches the caller."""

import pytest

from lvqstream import LvqstreamError
from lvqstream.live import listen, record
from tests.factories import hum_model


@pytest.fixture(autouse=True)
def unplugged(fake_microphone):
    fake_microphone.failure = LvqstreamError("the input has gone")


@pytest.fixture(params=["listen", "record"])
def drive(request, unplugged, tmp_path):
    if request.param == "listen":
        return listen(hum_model(), speed=80)
    return record(tmp_path, label="worn", group="a", speed=80)


def test_leaving_the_block_raises_the_drives_failure(drive):
    with pytest.raises(LvqstreamError, match="has gone"), drive:
        pass


def test_closing_raises_the_drives_failure_once(drive):
    with pytest.raises(LvqstreamError, match="has gone"):
        drive.close()
    drive.close()


def test_the_drives_failure_does_not_replace_the_callers_exception(drive):
    with pytest.raises(KeyboardInterrupt), drive:
        raise KeyboardInterrupt


def test_a_failure_comes_after_the_last_decision_and_not_again():
    labels = []
    with listen(hum_model(), speed=80) as drive, pytest.raises(LvqstreamError, match="has gone"):
        for decision in drive:
            labels.append(decision.label)
    assert labels == ["worn"] * 16  # 4 s in windows of 0.256 s
