"""The head that learns normal sound alone: one prototype, and limits on the distance from it.

A limit from few groups is uncertain, so there is no answer within that doubt on either side of it.
It has no peers: without a fault to find, silence would win.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri, stdtrit

from lvqstream import tuning
from lvqstream.arrays import Bools, Floats, join
from lvqstream.errors import require
from lvqstream.learn.solver.trend import orthonormal
from lvqstream.learn.variance import equal_shares, variance_components
from lvqstream.model import Block, Model, RejectRule
from lvqstream.model.features import SPECTRUM, Feature
from lvqstream.model.model import BASELINE_LABELS, CHANGED
from lvqstream.model.rules import NEVER, REJECT_ALL, Measure
from lvqstream.model.words import words_for
from lvqstream.sources.manifest import Recording
from lvqstream.status import is_familiar
from lvqstream.stream import Verdict
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.fit import recipe as recipes
from lvqstream.study.fit.drives import HeldOutDrives
from lvqstream.study.fit.fold_data import FoldData
from lvqstream.study.fit.held_out import HeldOut
from lvqstream.study.fit.recipe import Recipe, Stages
from lvqstream.study.heads.base import Head
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.settings import Settings
from lvqstream.text import counted, some
from lvqstream.tuning import VALIDATING_GROUPS

_LEAST_DB = 1e-3  # so that a perfect fit has a logarithm
_GROUPS_FOR_A_LIMIT = 20
_PASSING = 1 - tuning.FALSE_ALARM_RATE
_REACH = float(ndtri(_PASSING))


class BaselineHead(Head):
    CHECK = "Check that these are normal"

    def candidates(self, corpus: Corpus, settings: Settings) -> tuple[Recipe, Stages]:
        """Normal sound cannot say which features will show a fault, so they are as asked for."""
        start, degrees = recipes.least_squares(corpus, settings)
        features = tuple(settings.features or [SPECTRUM])
        return replace(start, features=features, **degrees[0]), [degrees]

    def fit(self, data: FoldData, recipe: Recipe) -> Model:
        """Least squares on the basis."""
        corpus, samples = data.corpus, data.samples(recipe.pool)
        basis = samples.basis(recipe.degree)
        phi, root = orthonormal(basis, samples)
        coefficients = root.T @ (phi.T * samples.weights) @ samples.features
        no_metric = np.zeros((1, 1, corpus.front_end.n_bands))
        book = samples.codebook(basis, coefficients[None], np.arange(1), no_metric, metric_degree=0)
        blocks = [_block(each, data) for each in corpus.offered if each.name in recipe.features]
        return data.uncalibrated(book, BASELINE_LABELS, tuple(blocks))

    def merit(self, windows: HeldOut, rows: Bools) -> Floats:
        """The log-likelihood per band of a Gaussian residual, with a size for each window."""
        shares, trial, _ = equal_shares(windows.trial[rows])
        logs = np.log(windows.scores.residual_db[rows].clip(min=_LEAST_DB))
        return -np.bincount(trial, shares * logs).astype(float)

    def with_window_rule(self, model: Model, windows: HeldOut, rows: Bools) -> Model:
        """The usual novelty is 1, so the gate's log limit is `_REACH` standard deviations."""
        threshold, spread = REJECT_ALL, abs(math.log(model.gate.recent_limit)) / _REACH
        if (groups := len(np.unique(windows.block[rows]))) >= tuning.VALIDATING_GROUPS:
            threshold = -math.expm1(-spread * _doubt(groups))
        gate = model.gate.replace(scatter_limit=NEVER)  # a change would pass for another make
        if len(np.unique(windows.recording[rows])) == groups:
            # Groups of one recording need not be specimens, so no reference removes their variance.
            parts = gate.variances
            gate = gate.replace(variances=parts.replace(group=0.0, drive=parts.group + parts.drive))
        return model.replace(gate=gate, reject=RejectRule("rho3", 1.0, np.full(2, threshold)))

    def with_drive_rule(self, model: Model, drives: HeldOutDrives) -> Model:
        """Normal drives' novelties are taken as log-normal. Each group weighs the same."""
        heard, ends = drives.ends(model)
        shares, _, count = equal_shares(drives.groups[heard])
        if count < tuning.VALIDATING_GROUPS:
            return model
        logs = np.log(ends.novelty)
        mean = shares @ logs
        spread = math.sqrt(shares @ np.square(logs - mean) * count / (count - 1))
        _, statuses, _, novelty = join(drives.windows)
        errors, drive = np.log(novelty[is_familiar(statuses)]) - mean, drives.familiar[1]
        rule = model.verdict.replace(
            novelty_limit=math.exp(mean + _REACH * spread),
            thresholds=np.full(2, spread * _doubt(count)),
            variances=variance_components(errors[:, None], drive, drives.groups[drive]),
        )
        return model.replace(verdict=rule)

    def misleading(self, corpus: Corpus) -> Iterator[str]:
        if (groups := corpus.groups.max() + 1) < _GROUPS_FOR_A_LIMIT:
            yield (
                f"Only {counted(groups, 'group' if corpus.grouped[0] else 'file')}: the limit is "
                "wide and uncertain, so small changes go unnoticed. Record at least "
                f"{_GROUPS_FOR_A_LIMIT}, on different days and with every "
                f"{words_for(corpus).conditions} that is normal."
            )

    def contradicted(self, model: Model, outcomes: Outcomes) -> list[str]:
        suspects = [
            f"{recording.title} ({verdict.why})" if verdict.why else recording.title
            for recording, verdict in zip(outcomes.recordings, outcomes.summaries, strict=True)
            if verdict.label == BASELINE_LABELS[CHANGED]
        ]
        warning = f"{self.CHECK}, as they sounded changed when held out: {some(suspects, 3)}."
        return [warning] * bool(suspects)

    def can_hold_out(self, corpus: Corpus) -> bool:
        return len(set(corpus.files)) >= VALIDATING_GROUPS

    def require_calibrating(self, model: Model, corpus: Corpus, measure: Measure) -> None:
        require(measure == model.reject.measure, "--measure is for classes, not for a baseline")
        require(
            len(set(corpus.groups)) >= VALIDATING_GROUPS,
            f"a baseline's limit needs at least {VALIDATING_GROUPS} files of normal sound; give "
            "more, or those of its training too unless it was adapted",
        )

    def disagreement(self, model: Model, row: Recording, verdict: Verdict) -> str | None:
        return "heard as changed" if verdict.label == BASELINE_LABELS[CHANGED] else None


def _block(feature: Feature, data: FoldData) -> Block:
    table = data.corpus.block_rows(feature, data.fold.train).levels
    mean = table.sum(axis=0, dtype=float, keepdims=True) / max(1, len(table))
    return Block(feature, mean, np.zeros_like(mean))


def _doubt(groups: int) -> float:
    """In standard deviations, how far Student's prediction limit lies beyond the normal one."""
    return float(stdtrit(groups - 1, _PASSING) * math.sqrt(1 + 1 / groups) - _REACH)
