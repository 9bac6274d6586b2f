"""Fitting the familiarity gate to held-out windows."""

from dataclasses import replace

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.ndimage import uniform_filter1d

from lvqstream.arrays import Bools, Floats, Ints, assign
from lvqstream.kernels.deciding.gate import Familiarity
from lvqstream.model import Gate, RejectRule
from lvqstream.stream import DecideStage
from lvqstream.study.fit.held_out import HeldOut, balanced_shares
from lvqstream.study.fit.levels import db_per_decade

RECENT_S = 10.0
# The recent windows' limit does most of the work. Its held-out values have a long tail of odd
# drives, and making room for those would let in changes that flip the class.
_WINDOW_QUANTILE, _RECENT_QUANTILE, _LOUDNESS_QUANTILE = 0.99, 0.92, 0.99
# A value's interval has room for a slight shift that would flip a class, so its gate may be wider.
_RECENT_QUANTILE_FOR_VALUES = 0.97
_OVER_MEDIAN = 1.3  # the least limit, for sounds so steady that the quantile is hardly higher
_BULK_QUANTILE, _OVER_BULK = 0.9, 1.25  # the greatest limit
_SAME_RECORDING = 1.25  # more room where the limits rest on other parts of the training recordings
_LOUDNESS_MARGIN, _LEAST_LOUDNESS_DB = 1.2, 1.5
_SHRINKAGES = (0.02, 0.1, 0.3, 0.6, 1.0)  # of the covariance, toward its diagonal
_LEAST_SPREAD_DB = 0.05
_STEADY_S = 1.0
_LEAST_LASTING = 0.1  # of the variance over `_STEADY_S`
_FEWEST_TRIALS = 3


def at_heard_speeds(windows: HeldOut) -> Bools:
    """The judged windows whose nearest class had been fitted at their speed."""
    return windows.judged & (_run(Gate(), windows, windows.judged).speed_gap == 0)


def has_enough_groups(windows: HeldOut, rows: Bools) -> bool:
    """Whether `rows` come from enough of the groups to set limits by."""
    trials = len(np.unique(windows.trial[windows.judged]))
    return len(np.unique(windows.trial[rows])) >= max(min(trials, _FEWEST_TRIALS), trials / 4)


def fit_gate(
    windows: HeldOut, rows: Bools, parts: Ints, window_s: float, *, same_recordings: bool
) -> Gate:
    """The whitener and the limits, from `rows` of `windows`.

    The limits are those of windows that the whitener did not see: each of `parts` in turn.
    """
    if len(np.unique(parts[rows])) < 2:
        parts = np.cumsum(rows) % 2
    insides = [rows & (parts == part) for part in np.unique(parts[rows])]
    whitener, part_whiteners = _whiteners(*_residuals(windows, rows, window_s), insides)
    gate = Gate(
        whitener=whitener,
        recent_windows=max(2.0, RECENT_S / window_s),
        db_per_decade=db_per_decade(windows, rows),
    )
    gate = gate.replace(
        lasting_share=max(
            _lasting_share(gate, windows, rows), _LEAST_LASTING * min(1, window_s / _STEADY_S)
        )
    )

    whitened = np.zeros_like(windows.scores.residuals)
    for inside, own in zip(insides, part_whiteners, strict=True):
        whitened[inside] = gate.replace(whitener=own).whiten(windows.scores.residuals[inside])

    def limit(values: Floats, quantile: float) -> float:
        room = _SAME_RECORDING if same_recordings else 1
        return room * novelty_limit(values[rows], windows.truth[rows], quantile)

    novelty = np.sqrt(np.square(whitened).mean(axis=1, dtype=float))
    gate = gate.replace(window_limit=limit(novelty, _WINDOW_QUANTILE))
    # The running mean cuts each window down to that limit.
    tried = replace(windows, scores=windows.scores._replace(residuals=whitened))
    found, plain = Familiarity.zeros(len(rows)), gate.replace(whitener=Gate().whitener)
    for inside in insides:
        _run(plain, tried, inside, found)
    quantile = _RECENT_QUANTILE if np.isnan(windows.value[0]) else _RECENT_QUANTILE_FOR_VALUES
    gate = gate.replace(recent_limit=limit(found.recent_novelty, quantile))
    if not gate.db_per_decade:
        return gate
    needed_db = (found.loudness_db / found.loudness_share)[rows]
    loudness_db = _LOUDNESS_MARGIN * np.quantile(needed_db, _LOUDNESS_QUANTILE)
    # A machine that was only ever heard at steady speeds gets the whole least limit at those.
    least_db = _LEAST_LOUDNESS_DB / found.loudness_share[rows].max()
    return gate.replace(loudness_limit_db=float(max(loudness_db, least_db)))


def novelty_limit(values: Floats, truth: Ints, quantile: float) -> float:
    """A high quantile, capped so that one or two odd drives cannot open the gate to anything."""
    median, high = np.quantile(
        values, [0.5, quantile], weights=balanced_shares(truth), method="inverted_cdf"
    )
    bulk = max(np.quantile(values[truth == k], _BULK_QUANTILE) for k in np.unique(truth))
    return float(max(min(high, _OVER_BULK * bulk), _OVER_MEDIAN * median, 1e-3))


def widened(gate: Gate, windows: HeldOut, rows: Bools) -> Gate:
    """`gate`, with room for the error of interpolating that `rows` show between heard speeds.

    Without enough such windows the limits stay as tight in a gap as anywhere else.
    """
    found = _run(gate.replace(window_limit=Gate().window_limit), windows, rows)
    between = rows & (found.speed_gap > 0)
    if not between.any() or not has_enough_groups(windows, between):
        return gate
    truth = windows.truth[between]
    needed = max(
        novelty_limit(found.novelty[between], truth, _RECENT_QUANTILE) / gate.window_limit,
        novelty_limit(found.recent_novelty[between], truth, _RECENT_QUANTILE) / gate.recent_limit,
    )
    gap_speed = float(np.median(found.speed_gap[between]))
    return gate.replace(gap_widening=max(needed, 1.0), gap_speed=gap_speed)


def _run(gate: Gate, windows: HeldOut, rows: Bools, out: Familiarity | None = None) -> Familiarity:
    """What `gate` measures on `rows`, with each span as a drive of its own."""
    out = Familiarity.zeros(len(rows)) if out is None else out
    rule = RejectRule.accepting_all(windows.scores.distances.shape[1])
    for own, scores, gaps in windows.pieces(rows):
        stage = DecideStage(gate, rule, scores.residuals.shape[1], gaps)
        assign(out, own, stage.push(scores).familiarity)
    return out


def _residuals(windows: HeldOut, rows: Bools, window_s: float) -> tuple[Floats, Floats]:
    """A residual and a weight for each window; the weights of `rows` sum to 1.

    In short windows the noise would hide which directions are steady, so their residuals are
    averaged over about a second.
    """
    residuals, shares = windows.scores.residuals, np.zeros(len(rows))
    shares[rows] = balanced_shares(windows.truth[rows])
    if (length := round(_STEADY_S / window_s)) > 1:
        residuals = residuals.copy()
        for own, scores, _ in windows.pieces(rows):
            residuals[own] = uniform_filter1d(scores.residuals, min(length, len(own)), axis=0)
    return residuals, shares


def _whiteners(
    residuals: Floats, shares: Floats, insides: list[Bools]
) -> tuple[Floats, list[Floats]]:
    """The whitener of all parts, and for each part that of the others.

    Correlations are shrunk by as much as makes the left-out parts most likely.
    """
    moments = [residuals[rows].T * shares[rows] @ residuals[rows] for rows in insides]
    weights = [shares[rows].sum() for rows in insides]
    total = np.sum(moments, axis=0)
    others = [
        (total - own) / max(1 - weight, 1e-9) for own, weight in zip(moments, weights, strict=True)
    ]
    if len(insides) == 1:  # a single window
        others = [total]

    def misfit(shrinkage: float) -> float:
        matrices = _inverse_roots(np.array(others), shrinkage)
        volumes = np.log(matrices.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return float(np.sum(matrices @ np.array(moments) * matrices) - 2 * volumes @ weights)

    shrinkage, lower = min(_SHRINKAGES, key=misfit), np.tril_indices(len(total))
    roots = _inverse_roots(np.array([total, *others]), shrinkage)
    return roots[0][lower], [each[lower] for each in roots[1:]]


def _inverse_roots(covariances: Floats, shrinkage: float) -> Floats:
    variances = covariances.diagonal(axis1=1, axis2=2).clip(min=0)
    added = (shrinkage * variances + _LEAST_SPREAD_DB**2)[:, None] * np.eye(variances.shape[1])
    roots = np.linalg.cholesky((1 - shrinkage) * covariances + added)
    return np.array([dtrtri(root, lower=True)[0] for root in roots])


def _lasting_share(gate: Gate, windows: HeldOut, rows: Bools) -> float:
    """How much of the whitened residual's variance a running mean does not average away."""
    total = lasting = 0.0
    length = round(2 * gate.recent_windows)  # a plain mean of this many is as steady
    for _, scores, _ in windows.pieces(rows):
        whitened = gate.whiten(scores.residuals)
        for run in np.array_split(whitened, -(-len(whitened) // length)):
            if len(run) > 1:  # the mean product of two different windows, once per window
                total += (squares := np.square(run).sum())
                lasting += (np.square(run.sum(axis=0)).sum() - squares) / (len(run) - 1)
    return float(min(lasting / total, 1)) if total else 1.0
