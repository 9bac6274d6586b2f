"""Whatever the loader is given, and whatever it accepts, the sanitizers find nothing.

Most files get a right checksum after they are changed, so they reach the checks behind it.
LVQSTREAM_FUZZ_FILES makes the run longer.
"""

import os
from collections import Counter

import numpy as np
import pytest

from firmware_export.layout.image import Image
from firmware_export.verify.probe import Command
from lvqstream import status
from lvqstream.model import FrontEnd
from tests.factories import RATE, hum, hum_baseline, hum_model
from tests.firmware.continua import value_model
from tests.firmware.drives import (
    beating_baseline,
    beating_model,
    pcm,
    variant,
    wary_baseline,
    wary_model,
    with_envelope,
)
from tests.firmware.test_load import narrower_values, sealed

FILES = int(os.environ.get("LVQSTREAM_FUZZ_FILES", "500"))
CALM = pcm(hum("worn", 10.5))
EDGES = [0, 1, 2, 3, 255, 2**14, 2**16, 2**30, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 1, 0x7F7FFFFF]


def mutated(image, rng):
    """Each part is as likely to be hit as any other, however small it is."""
    words = np.frombuffer(image.content, "<u4").copy()
    for _ in range(rng.choice([1, 1, 2, 5])):
        part = rng.choice(
            [image.parts[0].name, "settings", rng.choice([p.name for p in image.parts])]
            + [name for name in ("extension", "envelope") if image.counts[name]]
        )
        size = next(len(each.content) for each in image.parts if each.name == part)
        first = image.counts.get(part, 0) // 4
        whole, at = words[first : first + max(1, size // 4)], rng.integers(max(1, size // 4))
        match rng.integers(6):
            case 0:
                whole[at] = rng.choice(EDGES)
            case 1:
                whole[at] ^= 1 << rng.integers(32)
            case 2:
                whole[at] = (int(whole[at]) + rng.integers(-8, 9)) % 2**32
            case 3:
                whole[at] = rng.choice(whole)
            case 4:  # a table that grows toward its bounds
                whole[:] = (whole.view("<i4") * rng.uniform(1, 3)).clip(-2e9, 2e9).astype("<i4")
            case _:
                whole[at] = rng.integers(2**32)
    content = words.tobytes()
    content = sealed(content) if rng.random() < 0.95 else content
    return content if rng.random() < 0.97 else content[: rng.integers(len(content))]


def decimating():
    front_end = FrontEnd.design(RATE, frame=256, bands=12, high_hz=500).decimated()
    assert front_end.decimation == 4
    return variant(bands=12).replace(front_end=front_end)


def drive_hard(probe, rng):
    # An envelope is made only from samples, and these are the loudest.
    probe.push(pcm(rng.choice([-1, 0.999], 17 * 128)), rng.choice([20.0, 120.0, 3e4]))
    signs = rng.choice([-256.0, 256.0], 256)
    for levels in (signs, -signs, np.full(256, 256.0)):
        for _ in range(16):
            probe.push_levels(levels, status.USABLE, rng.choice([20.0, 70.0, 120.0]))
    probe.push(pcm(hum("new", 0.1) * 10 ** rng.uniform(-3, 2)), 80.0)
    probe.send(Command.FINISH)


def take_hard(probe, rng):
    """A reference of sound that it may take or of the worst, and then the worst with that."""
    probe.send(Command.RESET)
    probe.begin_reference(2 * (probe.model.kind != "baseline"))
    if rng.random() < 0.5:
        probe.push(CALM, 80.0)
    else:
        drive_hard(probe, rng)
    probe.finish_reference()
    probe.send(Command.RESET)
    drive_hard(probe, rng)


@pytest.mark.parametrize(
    ("built_in", "seeds"),
    [
        (
            hum_model,
            lambda: [
                wary_model(),
                variant(layers=(3, 2), rank=None, metric_degree=1),
                decimating(),
            ],
        ),
        (narrower_values, lambda: [value_model()]),
        (hum_baseline, lambda: [wary_baseline()]),
        (beating_baseline, lambda: [beating_baseline()]),
        (beating_model, lambda: [beating_model(), with_envelope(decimating(), 128, bands=3)]),
    ],
    ids=["classes", "values", "baseline", "its envelope", "envelope"],
)
@pytest.mark.parametrize("reference", [False, pytest.param(True, marks=pytest.mark.c_sweep)])
def test_no_file_makes_the_runtime_overflow_or_stray(workshop, fixed, built_in, seeds, reference):
    rng, results = np.random.default_rng(0), Counter()
    images = [Image(each, fixed=fixed, reference=reference) for each in seeds()]
    with workshop.probe(built_in(), fixed, built_in=built_in(), reference=reference) as probe:
        for index in range(FILES):
            result = probe.load(mutated(images[index % len(images)], rng))
            results[result] += 1
            if result == "loaded":
                drive_hard(probe, rng)
            if result == "loaded" and reference:
                take_hard(probe, rng)
        assert probe.self_test() == "passed"
    reached = "loaded truncated bad_checksum other_interface bad_sizes out_of_bounds bad_answer"
    assert set(reached.split()) <= set(results), results
