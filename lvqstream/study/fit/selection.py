"""Cross-validation, and choosing what the user left open by it."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.errors import LvqstreamError
from lvqstream.learn.intervals import fit_line
from lvqstream.learn.probability import fit_probability, log_likelihoods
from lvqstream.learn.relevance import default_rank
from lvqstream.parallel import Progress, ordered_map
from lvqstream.status import has_good_input
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.folds import Split, full_spans, split, split_by_time
from lvqstream.study.corpus.portion import CorpusPart
from lvqstream.study.corpus.speeds import speed_gaps
from lvqstream.study.fit.candidates import candidates
from lvqstream.study.fit.fitting import Recipe, fit_model
from lvqstream.study.fit.held_out import HeldOut, ScoredSpan, balanced_shares
from lvqstream.study.settings import Settings

# Windows at answered speeds are the model's job, but there are few and they saturate. So windows at
# any speed count too, and the accuracy on single frames breaks the remaining ties.
_ANY_SPEED_WEIGHT, _FRAME_WEIGHT = 0.25, 0.25
_TEST_FRAMES = 8000  # per fold, for that accuracy; its error is then mostly the groups'
_TIE = 5e-6  # scores this close differ by rounding; one more right frame adds more
_POOLS = 3  # of several frames: a window, a half and an eighth


@dataclass(frozen=True)
class Trial:
    """A recipe's scores on held-out spans, each from the model of its fold."""

    corpus: Corpus
    recipe: Recipe
    held_out: list[ScoredSpan]
    by_group: Floats  # what each group adds to the mean log-likelihood of the truth
    frame_accuracy: float

    @property
    def score(self) -> float:
        return float(self.by_group.sum()) + _FRAME_WEIGHT * self.frame_accuracy

    def clearly_beats(self, other: "Trial") -> bool:
        """By more than the standard error of the difference, over the held-out groups."""
        differences = self.by_group - other.by_group
        return bool(self.score - other.score > differences.std() * np.sqrt(len(differences)))


def in_motion(corpus: Corpus, windows: HeldOut) -> Bools:
    """The windows with good audio and a speed above standing, whether it is answered or not."""
    rows = has_good_input(windows.scores.faults)
    return rows if corpus.min_speed is None else rows & (windows.scores.speed >= corpus.min_speed)


def balanced_accuracy(corpus: Corpus, windows: HeldOut, answers: Ints) -> float:
    """Of an answer for each window, over the windows in motion."""
    rows = in_motion(corpus, windows)
    truth = windows.truth[rows]
    return float(balanced_shares(truth) @ (answers[rows] == truth))


class CrossValidation:
    """Tries recipes on one split."""

    def __init__(self, corpus: Corpus, split: Split, executor: Executor | None) -> None:
        self.split, self._executor = split, executor
        self.speed_range = corpus.checked_speed_range(full_spans(corpus.recordings))
        self._ranges = [corpus.speed_range(fold.train) for fold in split.folds]
        self._gaps = [speed_gaps(corpus, fold.train) for fold in split.folds]
        # Thresholds come from the windows that a fold's own model would answer. With only two
        # speeds there are none, and then those that the final model would answer have to serve.
        if not self._every_class_is_answered(corpus):
            self._ranges = [self.speed_range] * len(split.folds)

    @classmethod
    def of(cls, corpus: Corpus, executor: Executor | None = None) -> "CrossValidation":
        """On the strictest split that the corpus allows."""
        corpus.checked_speed_range(full_spans(corpus.recordings))
        return cls(corpus, split(corpus.recordings, corpus.labels, corpus.window_frames), executor)

    def _every_class_is_answered(self, corpus: Corpus) -> bool:
        answered = np.zeros(len(corpus.labels))
        for fold, (low, high) in zip(self.split.folds, self._ranges, strict=True):
            if low > high:
                return False
            for index, start, stop in fold.test:
                features = corpus.recordings[index]
                speeds = features.frames.speeds[start:stop][features.usable[start:stop]]
                answered[features.truth] += np.sum((low <= speeds) & (speeds <= high))
        return bool(answered.min() >= corpus.window_frames)

    def portions(self, corpus: Corpus) -> Iterator[tuple[CorpusPart, CorpusPart]]:
        """Each fold's training and test data. One at a time, so that its tables can be freed."""
        for fold in self.split.folds:
            yield CorpusPart(corpus, fold.train), CorpusPart(corpus, fold.test, _TEST_FRAMES)

    def trial(
        self,
        corpus: Corpus,
        recipe: Recipe,
        shared: list[tuple[CorpusPart, CorpusPart]] | None = None,
    ) -> Trial:
        """`shared` are the corpus's `portions`, where several trials are to use the same."""
        folds = zip(shared or self.portions(corpus), self._ranges, self._gaps, strict=True)
        results = list(ordered_map(partial(_try_fold, recipe), folds, self._executor))
        held_out = sorted((each for spans, _ in results for each in spans), key=lambda s: s.span)
        right, total = np.sum([counts for _, counts in results], axis=0)
        by_frame = float(np.mean(right / total.clip(min=1)))
        merit = _likelihoods if corpus.quantity is None else _closeness
        return Trial(corpus, recipe, held_out, merit(corpus, held_out), by_frame)

    def time_blocks(self, corpus: Corpus, recipe: Recipe) -> list[ScoredSpan]:
        """The recipe's scores on held-out blocks of each recording; none if they are too short."""
        try:
            by_time = split_by_time(corpus.recordings, corpus.labels, corpus.window_frames)
        except LvqstreamError:
            return []
        return CrossValidation(corpus, by_time, self._executor).trial(corpus, recipe).held_out

    def choose(self, corpora: list[Corpus], settings: Settings, progress: Progress) -> Trial:
        """Settle the bands, then each stage of `candidates`. The first candidate wins a tie.

        Rows of an eighth of a window or less are not tried again once they are clearly beaten.
        Longer ones are cheap, and often catch up under the chosen shape.
        `corpora` is emptied once the bands are settled, which frees the others' frames.
        """
        start, stages = candidates(corpora[0], settings)
        done, total = 0, len(corpora) + sum(map(len, stages))

        def tried(corpus: Corpus, recipe: Recipe, known: Trial | None = None) -> Trial:
            nonlocal done
            progress("Choosing a model on held-out data", done, total)
            done += 1
            rank = settings.rank or default_rank(len(corpus.labels), corpus.front_end.n_bands)
            recipe = replace(recipe, rank=rank)
            return known if known and known.recipe == recipe else self.trial(corpus, recipe, shared)

        shared = None
        best = self._best_bands([tried(corpus, start) for corpus in corpora])
        corpora.clear()
        shared, settled = list(self.portions(best.corpus)), []
        beaten: set[int] = set()
        for stage in stages:
            recipes, at_end = [replace(best.recipe, **each) for each in stage], done + len(stage)
            trial_of = partial(tried, best.corpus, known=best)
            if best.corpus.quantity is not None:
                best = _simplest(map(trial_of, recipes))
            elif recipes not in settled:
                running = [recipe for recipe in recipes if recipe.pool not in beaten]
                best, lost = _best(running, trial_of, best.recipe)
                beaten |= {pool for pool in lost if 8 * pool <= best.corpus.window_frames}
            settled.append(recipes)
            done = at_end
        return best

    @staticmethod
    def _best_bands(trials: list[Trial]) -> Trial:
        """Fewer bands make a keener gate and a smaller export, so more must earn their place."""
        best = max(trials, key=_score)
        fewer = trials[0].corpus.front_end.n_bands < best.corpus.front_end.n_bands
        return trials[0] if fewer and not best.clearly_beats(trials[0]) else best


def _score(trial: Trial) -> float:
    return trial.score


def _best(
    recipes: list[Recipe], trial_of: Callable[[Recipe], Trial], known: Recipe
) -> tuple[Trial, set[int]]:
    """The first with the highest score, and the pools that were clearly beaten or left out.

    Training on single frames costs the most and comes last. Unless `known` uses them, it is left
    out where the means of an eighth of a window have already been clearly beaten by longer ones.
    """
    best = trial_of(recipes[0])
    keeps_up = {best.recipe.pool: True}
    for recipe in recipes[1:]:
        hopeless = recipe.pool == 1 and len(keeps_up) >= _POOLS and not keeps_up[min(keeps_up)]
        if recipe.pool == known.pool or not hopeless:
            trial = trial_of(recipe)
            keeps_up[recipe.pool] = keeps_up.get(recipe.pool) or not best.clearly_beats(trial)
            if trial.score > best.score + _TIE:
                best = trial
    return best, {recipe.pool for recipe in recipes if not keeps_up.get(recipe.pool)}


def _simplest(candidates: Iterable[Trial]) -> Trial:
    """The first that the best does not clearly beat. A value's curve easily learns its groups."""
    trials = list(candidates)
    best = max(trials, key=_score)
    return next(trial for trial in trials if not best.clearly_beats(trial))


def _try_fold(
    recipe: Recipe, job: tuple[tuple[CorpusPart, CorpusPart], tuple[float, float], Floats]
) -> tuple[list[ScoredSpan], np.ndarray]:
    """The fold's held-out windows, and per class its right and total held-out frames."""
    (training, test), speed_range, gaps = job
    corpus, model = training.corpus, fit_model(training, recipe, speed_range)
    scored = [ScoredSpan(span, corpus.score(model, span), gaps) for span in test.spans]
    if corpus.quantity is not None:  # its errors never saturate, so there are no ties to break
        return scored, np.zeros((2, 1))
    levels, speeds, truth, _ = test.rows(1)
    right = model.codebook.distances(levels, speeds[:, None]).argmin(axis=1) == truth
    counts = [np.bincount(truth, weights, len(corpus.labels)) for weights in (right, None)]
    return scored, np.array(counts, float)


def _likelihoods(corpus: Corpus, held_out: list[ScoredSpan]) -> Floats:
    """Per group, its share of the mean log-likelihood under the best-fitting probabilities."""
    windows = HeldOut.of(corpus, held_out)
    rows = in_motion(corpus, windows) | windows.judged
    if not rows.any():
        return np.zeros(1)
    distances, truth, trial = (
        windows.scores.distances[rows],
        windows.truth[rows],
        windows.trial[rows],
    )
    weights = np.where(windows.judged[rows], 1, _ANY_SPEED_WEIGHT)
    shares = weights / np.bincount(truth, weights)[truth]
    shares /= shares.sum()
    distinct, trial = np.unique(trial, return_inverse=True)
    rule = fit_probability(distances, truth, shares, len(distinct), outliers=False)
    return np.bincount(trial, shares * log_likelihoods(rule, distances, truth)).astype(float)


def _closeness(corpus: Corpus, held_out: list[ScoredSpan]) -> Floats:
    """Per group, its share of the mean log-likelihood of the values, if errors are Laplacian.

    Their scale is fixed at that of guessing, so this orders recipes by their mean error.
    """
    windows = HeldOut.of(corpus, held_out)
    rows = in_motion(corpus, windows) | windows.judged
    if not rows.any():
        return np.zeros(1)
    _, trial, sizes = np.unique(windows.trial[rows], return_inverse=True, return_counts=True)
    estimates, values = windows.scores.estimate[rows], windows.value[rows]
    shares = 1 / sizes[trial] / len(sizes)
    offset, slope = fit_line(estimates, values, shares)
    errors = np.abs(offset + slope * estimates - values) / corpus.values.std()
    return -np.bincount(trial, shares * errors).astype(float)
