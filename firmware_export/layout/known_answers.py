"""What the self-test must compute.

Plain float64 and not the kernels, whose last bits depend on the processor: the same model must
give the same header on every machine.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from firmware_export.layout import continuum, tables
from lvqstream.arrays import Floats
from lvqstream.kernels.decimate import impulse_responses
from lvqstream.kernels.estimate import STEPS
from lvqstream.kernels.gate import LEVEL_STEP_DB
from lvqstream.model import Basis, FrontEnd, Gate, Model, Quantity, RejectRule, VerdictRule
from lvqstream.model.quantity import Errors
from lvqstream.model.rules import NEVER

REACH = 32  # the runtime's exp() takes a fraction of this many units


class KnownScores(NamedTuple):
    """For the two frames of noise that lvq_self_test.h makes."""

    speed: float
    level_db: float
    distances: Floats  # unsquared, to each class, or to the first, middle and last place


class KnownGate(NamedTuple):
    """What the self-test's two windows are given, and what the second yields."""

    nearest: int
    speeds: tuple[float, float]
    level_db: float  # of the first
    novelty: float = 0.0
    recent_novelty: float = 0.0
    loudness_db: float = 0.0


class KnownValue(NamedTuple):
    """For the continuum, the drive and the reading that lvq_self_test.h makes up."""

    place: float
    value: float
    low: float
    high: float
    log_odds: float


def known_scores(model: Model) -> KnownScores:
    book = model.codebook
    speed = float(np.float32(0.3 * book.basis.low[0] + 0.7 * book.basis.high[0]))
    speed = float(np.clip(speed, *model.speed_range))
    prototypes = np.einsum("b,pbf->pf", _basis(book.basis, speed), book.coefficients)
    omega = np.tensordot(_basis(book.metric_basis, speed), book.omega, axes=1)
    levels = _noise_levels(model.front_end)
    level_db = levels.mean()
    if not model.front_end.calibrated:
        levels -= levels.mean(axis=1, keepdims=True)
    if model.quantity:
        weights = _part_weights(np.array([0, 0.5, 1]))
        gaps = levels.mean(axis=0) - weights @ continuum.parts(prototypes)
        lengths = np.linalg.norm(gaps @ omega.T, axis=1)
        return KnownScores(speed, _rounded(level_db), lengths.astype(np.float32))
    gaps = levels[:, None] - prototypes
    squares = np.sum((gaps * omega if omega.ndim == 1 else gaps @ omega.T) ** 2, axis=2)
    distances = np.array(
        [squares[:, book.owners == k].min(axis=1).mean() for k in range(book.n_classes)]
    )
    if spread := model.spread:
        distances += np.sum(((levels.std(axis=0) - spread.prototypes) @ spread.omega.T) ** 2, 1)
    return KnownScores(speed, _rounded(level_db), np.sqrt(distances).astype(np.float32))


def known_value(quantity: Quantity, fade: float) -> KnownValue:
    squares = (_part_weights(np.linspace(0, 1, STEPS + 1)) @ [-5, 12, 4]) ** 2
    best = int(squares.argmin())
    before, after = squares[[best - 1, best + 1]] - squares[best]
    place = (best + before / (before + after) - 0.5) / STEPS

    windows = 1 + _rounded(fade)
    mean = continuum.estimates_at(quantity, [((windows - 1) / 2 + 3 / 8) / windows])
    # The interval before it is opened, which every runtime of this format finds.
    centre, width = (float(each[0]) for each in quantity.calibrated(mean, windows))
    value, least = min(max(centre, quantity.low), quantity.high), 0 if quantity.low >= 0 else -NEVER
    low, high = max(min(centre - width, value), least), max(centre + width, value)

    log_odds, span = 0.0, continuum.span(quantity)
    if quantity.labels:
        plain = quantity.replace(window=Errors(low_width=span / 16, high_width=span / 16))
        likeliest = plain.read(quantity.limits[:1] - span / 64)[1].max()
        log_odds = np.log(likeliest / (1 - likeliest))
    return KnownValue(_rounded(place), value, low, high, _rounded(log_odds))


def _part_weights(places: Floats) -> Floats:
    along = 2 * places - 1
    bend = np.where(abs(along) <= 0.5, along**2, abs(along) - 0.25)
    return np.column_stack([np.ones(len(places)), along, bend])


def known_reliability(rule: RejectRule, distances: Floats) -> float:
    """A ρ of these distances, or the probability of a class that the others trail by 2·scale²."""
    if rule.measure == "probability":
        weights = np.exp(np.append(0, np.full(len(distances) - 1, -REACH / 16)))
        weights += np.exp(-((rule.outlier_distance / rule.scale) ** 2))
        return _rounded((1 - rule.lapse) * weights[0] / weights.sum() + rule.lapse / len(weights))
    own, other = np.sort(distances.astype(float))[:2]
    reference = rule.scale if rule.measure == "rho1" else other
    divisor = other if rule.measure == "rho3" else rule.scale
    return _rounded(np.clip((reference - own) / divisor, 0, 1) if divisor else 0.0)


def known_verdict_probability(rule: VerdictRule) -> float:
    """At a margin of 1/slope."""
    return _rounded(rule.replace(slope=1.0).probability(np.ones(1))[0])


def known_gate(model: Model, speed: float, held: Callable[[float], float]) -> KnownGate:
    """The second window lies in the first gap of speeds, or else at `speed`.

    `held` rounds a speed as the C does, which shows in a narrow gap.
    """
    gate, nearest = model.gate, 0
    if len(gaps := tables.gaps(gate)):
        nearest, (low, high) = int(gaps[0, 0]), gaps[0, 1:]
        depth = min(gate.gap_speed, high - low) / 2
        speed = low + depth if low > -NEVER else high - depth if high < NEVER else speed
    decades = np.clip(1.5 / gate.db_per_decade, -0.1, 0.1) if gate.db_per_decade else 0
    speeds = held(speed * _rounded(10**decades)), held(speed)  # up to 1.5 dB apart, so no step
    given = KnownGate(nearest, speeds, float(np.clip(np.ceil(gate.faintest_db) + 1, -100, 1000)))

    novelties, counted = [], []
    for period, each in zip((3, 5), speeds, strict=True):
        whitened = gate.whiten(np.arange(model.front_end.n_bands) % period - 2.0)
        whitened = whitened / _widening(gate, nearest, each, held)
        novelties.append(novelty := np.sqrt(np.mean(whitened**2)))
        counted.append(whitened * (min(gate.window_limit / novelty, 1) if novelty else 1))
    weight = 1 / min(2, gate.recent_windows)
    mean = (1 - weight) * counted[0] + weight * counted[1]
    expected = gate.lasting_share + (1 - gate.lasting_share) * ((1 - weight) ** 2 + weight**2)
    follows = gate.db_per_decade != 0 and speeds[1] > 0
    step_db = abs(1 - gate.db_per_decade * np.log10(speeds[1] / speeds[0])) if follows else 0.0
    strays = step_db <= LEVEL_STEP_DB
    return given._replace(
        novelty=_rounded(novelties[1]),
        recent_novelty=_rounded(np.sqrt(np.mean(mean**2) / expected)),
        loudness_db=_rounded(strays * step_db * np.sqrt(weight * (1 - weight))),
    )


def _widening(gate: Gate, nearest: int, speed: float, held: Callable[[float], float]) -> float:
    for owner, low, high in gate.gaps:
        inside = min(speed - held(low), held(high) - speed)
        if owner == nearest and inside > 0:
            depth = inside / max(held(gate.gap_speed), inside)
            return float(1 + (gate.gap_widening - 1) * depth)
    return 1.0


def _rounded(value: float) -> float:
    """Without the last digits, in which machines differ."""
    return float(f"{value:.6g}")


def _noise_levels(front_end: FrontEnd) -> Floats:
    size, hop, edges = front_end.fft_size, front_end.hop, front_end.edges
    states = accumulate(range(3 * hop), lambda x, _: (x * 1664525 + 1013904223) % 2**32, initial=1)
    samples = ((np.array(list(states))[1:] >> 18) - 8192) / 32768
    for response in impulse_responses(front_end.decimation):
        held = np.append(np.full(len(response) - 1, samples[0]), samples)
        samples = 2 * np.convolve(held, response, "valid")[::2]
    hann = np.sin(np.pi * np.arange(size) / size) ** 2
    power = np.abs(np.fft.rfft(np.array([samples[:size], samples[size // 2 :]]) * hann)) ** 2
    sums = np.add.reduceat(power, edges, axis=1)[:, :-1]
    return 10 * np.log10(sums * front_end.gains)


def _basis(basis: Basis, speed: float) -> Floats:
    span = basis.high - basis.low
    values = 2 * (speed - basis.low) / span - 1 if span[0] else np.zeros(1)
    values = values.clip(-1, 1)
    if not basis.layers:
        return legvander(values, basis.degree)[0]
    for layer in basis.layers:
        values = values @ layer.weights + layer.biases
        values /= 1 + np.abs(values)
    return np.append(1.0, values)
