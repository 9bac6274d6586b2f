import numpy as np
import pytest

from lvqstream import status


@pytest.mark.parametrize(
    ("predicate", "expected"),
    [
        (status.is_familiar, "accepted ambiguous"),
        (status.was_judged, "accepted ambiguous unfamiliar"),
        (status.has_good_input, "accepted ambiguous unfamiliar speed_out_of_range"),
        (status.has_signal, "accepted ambiguous unfamiliar speed_out_of_range no_speed clipped"),
    ],
)
def test_each_predicate_selects_its_statuses_from_codes_and_from_arrays(predicate, expected):
    names = np.array(status.STATUSES)
    assert names[predicate(np.arange(len(names)))].tolist() == expected.split()
    assert [name for code, name in enumerate(names) if predicate(code)] == expected.split()
