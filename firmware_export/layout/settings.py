"""The counts of `lvq_model`, and `lvq_settings` and `lvq_quantity`, still in float64.

Counts and other settings may alternate here. Each sort must be in the C's order.
"""

import math

from firmware_export.layout import continuum, known_answers, tables
from firmware_export.layout.arithmetic import Arithmetic
from firmware_export.layout.known_answers import REACH, KnownScores
from firmware_export.layout.tables import Entry
from lvqstream.kernels.accumulate import HEARD_SHARE, LEAST_DOUBT
from lvqstream.model import Gate, Model, RejectRule
from lvqstream.model.quantity import COVERAGE
from lvqstream.model.rules import MEASURES, NEVER

POWER_FLOOR = 1e-20
_STEEPEST_DB_PER_DECADE = 1280  # the C holds the loudness's slope as a fraction of this


def lay_out(model: Model, arithmetic: Arithmetic, known: KnownScores) -> list[Entry]:
    front_end = model.front_end
    return [
        *counts(
            sample_rate_hz=front_end.sample_rate,
            frame=front_end.frame,
            fft_size=front_end.fft_size,
            window_frames=model.window_frames,
            bands=front_end.n_bands,
            calibrated=front_end.calibrated,
            classes=len(model.labels),
            label_size=tables.label_size(model),
        ),
        Entry("novelty_one", "novelty", 1),
        Entry("value_one", "value", 1),
        *_score(model, arithmetic),
        *_gate(model.gate, arithmetic),
        *_reliability(model.reject),
        *_verdict(model),
        *_self_test(model, arithmetic, known),
        *_wide(model),
    ]


def lay_out_quantity(model: Model) -> list[Entry]:
    """Nothing for a class model."""
    if (quantity := model.quantity) is None:
        return []
    span, known = continuum.span(quantity), known_answers.known_value(model, quantity)
    fractions = {"half_range": float(continuum.in_spans(quantity, quantity.high))}
    for name, errors in (("window", quantity.window), ("drive", quantity.drive)):
        first, last = continuum.in_spans(quantity, continuum.centres(quantity, errors))
        fractions |= {
            f"{name}_first": first,
            f"{name}_last": last,
            f"{name}_low_width": errors.low_width / span,
            f"{name}_high_width": errors.high_width / span,
        }
    fractions |= {
        "one_over_drive_windows": 1 / max(quantity.drive_windows, 1 + 1e-6),
        "heard_share": HEARD_SHARE,
        "steepness": math.log((1 + COVERAGE) / (1 - COVERAGE)) / REACH,
        "least_doubt": LEAST_DOUBT,
        "log_per_db": math.log(10) / 10,
        "test_place": known.place,
    }
    return [
        *counts(never_negative=quantity.low >= 0),
        Entry("lowest", "value", quantity.low),
        Entry("highest", "value", quantity.high),
        Entry("middle", "value", continuum.middle(quantity)),
        Entry("span", "value", span),
        *(Entry(name, "fraction", value) for name, value in fractions.items()),
        Entry("test_value", "value", known.value),
        Entry("test_low", "value", known.low),
        Entry("test_high", "value", known.high),
        Entry("test_log_odds", "level", known.log_odds),
    ]


def counts(**values: int) -> list[Entry]:
    return [Entry(name, "count", int(value)) for name, value in values.items()]


def _score(model: Model, arithmetic: Arithmetic) -> list[Entry]:
    front_end, book = model.front_end, model.codebook
    bins = front_end.edges[1] - front_end.edges[0]
    density = front_end.gains[0] * bins / arithmetic.fft_scale(front_end) ** 2  # of one bin
    return [
        *counts(
            prototypes=len(book.owners),
            terms=book.basis.size,
            own_terms=tables.own_terms(book),
            layers=len(book.basis.layers),
            widest=max((len(layer.biases) for layer in book.basis.layers), default=0),
            metric_terms=len(book.omega),
            rows=book.omega.shape[1],
            diagonal=book.omega.ndim == 2,
            spread_rows=len(tables.spread(model)[0]),
            uses_speed=model.uses_speed,
        ),
        Entry("power_floor", "power", POWER_FLOOR / density),
        Entry("density_db", "level", 10 * math.log10(density)),
        Entry("lowest_speed", "speed", model.speed_range[0], limit=True),
        Entry("highest_speed", "speed", model.speed_range[1], limit=True),
        Entry("basis_low", "speed", book.basis.low[0]),
        Entry("basis_high", "speed", book.basis.high[0]),
    ]


def _gate(gate: Gate, arithmetic: Arithmetic) -> list[Entry]:
    gaps = len(tables.gaps(gate))
    return [
        *counts(
            whitened=gate.is_whitened,
            remembers=gate.recent_windows > 1,
            follows_speed=gate.db_per_decade != 0,
            gaps=gaps,
        ),
        Entry("faintest_db", "level", gate.faintest_db, limit=True),
        Entry("window_limit", "novelty", gate.window_limit, limit=True),
        Entry("recent_limit", "novelty", gate.recent_limit, limit=True),
        Entry("recent_weight", "fraction", 1 / gate.recent_windows),
        Entry("lasting_share", "fraction", gate.lasting_share),
        Entry("least_gap_share", "fraction", 1 / gate.gap_widening),
        Entry("gap_speed", "speed", gate.gap_speed if gaps else 0),
        Entry("loudness_slope", "fraction", gate.db_per_decade / _STEEPEST_DB_PER_DECADE),
        Entry("unit_speed_db", "level", 10 * math.log10(arithmetic.scale("speed"))),
        Entry("loudness_limit_db", "level", gate.loudness_limit_db, limit=True),
    ]


def _reliability(rule: RejectRule) -> list[Entry]:
    return [
        *counts(measure=MEASURES.index(rule.measure)),
        Entry("rho_scale", "distance", rule.scale if rule.measure in ("rho1", "rho2") else 0),
        Entry("lapse", "fraction", rule.lapse),
    ]


def _verdict(model: Model) -> list[Entry]:
    rule, min_speed = model.verdict, -math.inf if model.min_speed is None else model.min_speed
    return [
        *counts(has_probability=rule.slope > 0),
        Entry("min_speed", "speed", min_speed, limit=True),
        Entry("loss", "fraction", 1 / tables.memory_windows(model)),
        Entry("familiar_share", "fraction", rule.familiar_share),
        Entry("verdict_lapse", "fraction", rule.lapse),
    ]


def _self_test(model: Model, arithmetic: Arithmetic, scores: KnownScores) -> list[Entry]:
    gate = known_answers.known_gate(model, scores.speed, arithmetic.held_speed)
    probability = known_answers.known_verdict_probability(model.verdict)
    return [
        *counts(test_class=gate.nearest),
        Entry("test_speed", "speed", scores.speed),
        Entry("test_first_speed", "speed", gate.speeds[0]),
        Entry("test_second_speed", "speed", gate.speeds[1]),
        Entry("test_gate_level_db", "level", gate.level_db),
        Entry("test_level_db", "level", scores.level_db),
        Entry("test_reliability", "fraction", scores.reliability),
        Entry("test_novelty", "novelty", gate.novelty),
        Entry("test_recent_novelty", "novelty", gate.recent_novelty),
        Entry("test_loudness_db", "level", gate.loudness_db),
        Entry("test_verdict_probability", "fraction", probability),
    ]


def _wide(model: Model) -> list[Entry]:
    reject, verdict = model.reject, model.verdict
    temperature = reject.scale**2 if reject.measure == "probability" and not model.quantity else 0
    verdict_reach = REACH / max(verdict.slope, 1 / NEVER)
    return [
        Entry("reach", "squared", REACH * temperature),
        Entry("outlier", "squared", reject.outlier_distance**2, limit=True),
        Entry("verdict_reach", tables.margin_kind(model), verdict_reach, limit=True),
        Entry("prior_windows", "windows", verdict.prior_windows),
        Entry("least_windows", "windows", verdict.least_windows, limit=True),
    ]
