import re
from importlib.resources import files

import numpy as np

from lvqstream.holding import HOLD_S, held_for_s


def test_a_reading_counts_until_the_next_for_at_most_3_s_within_the_recording():
    times_s = np.array([-5.0, -1.0, 0.5, 2.0, 9.0, 12.0])
    assert held_for_s(times_s, 10.0).tolist() == [0, 0.5, 1.5, 3, 1, 0]


def test_the_c_runtime_holds_a_speed_for_as_long():
    header = (files("firmware_export") / "runtime/front_end/lvq_frames.h").read_text()
    (seconds,) = re.findall(r"#define LVQ_HOLD_S (\d+)u", header)
    assert int(seconds) == HOLD_S
