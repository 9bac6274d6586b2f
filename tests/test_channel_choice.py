import numpy as np
import pytest

from lvqstream.channel_choice import ChannelChoice
from lvqstream.errors import LvqstreamError


@pytest.mark.parametrize(
    ("channel", "names", "expected"),
    [
        (None, None, []),
        ("3", None, [(3, "3")]),
        (np.int64(3), "RL", [(3, "RL")]),
        (" ALL", None, [(1, "1"), (2, "2"), (3, "3")]),
        ("all", "FL, FR ,rear  left", [(1, "FL"), (2, "FR"), (3, "rear left")]),
        ("3, 1", "RL,FL", [(3, "RL"), (1, "FL")]),
        ([3, 1], ["RL", "FL"], [(3, "RL"), (1, "FL")]),
    ],
)
def test_a_channel_goes_by_its_name_or_else_its_number(channel, names, expected):
    chosen = ChannelChoice.parse(channel, names).among(3, "a.wav")
    assert [(each.number, str(each)) for each in chosen] == expected


def test_names_alone_count_from_the_first_channel():
    choice = ChannelChoice.parse(None, "FL,FR")
    assert [str(choice.named(number)) for number in (1, 2, 3)] == ["FL", "FR", "3"]


@pytest.mark.parametrize(
    ("channel", "names", "message"),
    [
        ("0", None, "counted from 1"),
        ("left", None, "counted from 1"),
        ([], None, "counted from 1"),
        ("1,1", None, "a channel twice"),
        ("4", None, "a.wav has no channel 4; it has channels 1 to 3"),
        ("1,2", "FL", "1 name for 2 channels"),
        ("all", "FL,FR", "has 3 channels, but .* 2 names; .* --channel 1,2$"),
        ("all", "FL,,RL", "blank"),
        ("all", "FL,fl,RL", "twice"),
        ("all", "2,1,RL", "a channel's number"),
        ("all", "FL,\x1b[2J,RL", "not printable"),
        ("all", "FL,FR," + "x" * 65, "shorten"),
    ],
)
def test_a_choice_that_could_misname_a_wheel_is_refused(channel, names, message):
    with pytest.raises(LvqstreamError, match=message):
        ChannelChoice.parse(channel, names).among(3, "a.wav")
