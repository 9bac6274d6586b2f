"""The windows' features as a table, for models other than ours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.errors import LvqstreamError, require
from lvqstream.model import FrontEnd, Model
from lvqstream.model.features import SPECTRUM, Envelope, Feature
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.manifest import Recording, Recordings, Wanted, label_key, read_recordings
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.sources.units import canonical_unit
from lvqstream.sources.values import find_value
from lvqstream.study.campaign import Campaign, read_corpora
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.values import ONE_CLASS, values_of
from lvqstream.study.settings import Settings
from lvqstream.study.training import workers
from lvqstream.text import counted


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each usable window."""

    X: Floats  # the features, and then the speed if there is one
    y: np.ndarray  # labels or measured values; "" or NaN where the recordings have none
    groups: np.ndarray  # names, for a splitter such as `GroupKFold`
    names: tuple[str, ...]  # of the columns of X
    speed: Floats  # NaN without speeds
    time_s: Floats  # the window's start
    recording: Ints  # an index into `recordings`
    recordings: list[Recording]
    notes: list[str]  # how the files were read, and what was left out

    def __repr__(self) -> str:
        return (
            f"<Features: {counted(len(self.X), 'window')} × {len(self.names)} from "
            f"{counted(len(set(self.groups)), 'group')}, {counted(len(self.notes), 'note')}>"
        )

    def as_table(self) -> dict[str, np.ndarray]:
        files = np.array([each.name for each in self.recordings], object)[self.recording]
        truth = "label" if self.y.dtype == object else "value"
        table = {"file": files, "time_s": self.time_s, "speed": self.speed, truth: self.y}
        return table | {"group": self.groups} | dict(zip(self.names, self.X.T, strict=True))


def features(
    recordings: Recordings,
    settings: Settings | None = None,
    *,
    model: Model | None = None,
    speed_options: SpeedOptions | None = None,
    jobs: int = 1,
    progress: Progress = quiet,
) -> Features:
    """What `model` hears of each window, or else the first front end that `train` would try.

    As in training, faulty and standing windows and duplicate audio are left out.

    >>> found = lvqstream.features("drives.csv")
    >>> cross_val_score(SVC(), found.X, found.y, groups=found.groups, cv=GroupKFold())
    """
    ordered = not isinstance(recordings, Model) and isinstance(settings, Settings | None)
    require(
        ordered and isinstance(model, Model | None) and (model is None or settings is None),
        "call features(recordings), features(recordings, Settings(...)) or "
        "features(recordings, model=model)",
    )
    if model:
        value = model.quantity.name if model.quantity else None
        settings = Settings(speed_unit=model.speed_unit, value=value)
    settings = settings or Settings()
    asked = settings.features or (SPECTRUM,)
    settings = replace(settings, speed_unit=canonical_unit(settings.speed_unit), features=asked)
    rows = _rows(recordings, settings, model)
    spellings = {label_key(each.label): each.label for each in reversed(rows)}
    spellings |= {label_key(label): label for label in (model.labels if model else ())}
    with workers(jobs) as pool:
        if model:
            empty = replace(Corpus.of(model), labels=ONE_CLASS)
            [corpus], left_out = read_corpora(empty, rows, speed_options, pool, progress)
        else:
            campaign = Campaign(rows, settings, speed_options, pool, progress, to_learn=False)
            [corpus], left_out = campaign.read(campaign.front_ends[:1])

    blocks, rows = [each for each in corpus.offered if model or each.name in asked], corpus.listed
    parts = [corpus.windows(span, blocks) for span in corpus.spans]
    table, speed, window = map(np.concatenate, zip(*parts, strict=True))
    require(len(table), "no window is half usable; give longer audio or a shorter --window")
    recording = np.repeat(np.arange(len(rows)), [len(part[0]) for part in parts])
    names = [*_names(corpus.front_end, blocks), *["speed"] * corpus.uses_speed]
    first = 0 if SPECTRUM in asked else corpus.front_end.n_bands
    truths = np.array([spellings[label_key(each.label)] for each in rows], object)
    return Features(
        X=np.column_stack([table[:, first:], *[speed] * corpus.uses_speed]).astype(float),
        y=(corpus.values if settings.value else truths)[recording],
        groups=_group_names(corpus)[recording],
        names=tuple(names[first:]),
        speed=speed if corpus.uses_speed else np.full(len(speed), np.nan),
        time_s=window * corpus.window_s + np.array([row.start_s or 0 for row in rows])[recording],
        recording=recording,
        recordings=rows,
        notes=[*dict.fromkeys(corpus.notes), *left_out],
    )


def _rows(recordings: Recordings, settings: Settings, model: Model | None) -> list[Recording]:
    """New recordings need no labels, nor the values that a model was trained on."""
    wanted = Wanted(settings.speed_unit, True, settings.value, "optional", optional_labels=True)
    if model:
        wanted = wanted._replace(speeds="needed" if model.uses_speed else "ignored")
    try:
        rows = read_recordings(recordings, wanted)
    except LvqstreamError:
        if not (model and model.quantity):
            raise
        rows = read_recordings(recordings, wanted._replace(value=None))
        if any(row.extra and find_value([*row.extra], model.quantity.name) for row in rows[:1]):
            raise
    require(rows, "there are no recordings")
    if settings.value and (model is None or any(each.value is not None for each in rows)):
        values_of(rows, model.quantity if model else None)
    return rows


def _names(front_end: FrontEnd, blocks: Sequence[Feature]) -> list[str]:
    bands = [f"{centre:.6g}_hz" for centre in front_end.centres_hz]
    names = [f"{SPECTRUM}_{band}" for band in bands]
    for block in blocks:
        own = [f"order_{x:.4g}" for x in block.orders] if isinstance(block, Envelope) else bands
        names += [f"{block.name}_{each}" for each in own]
    return names


def _group_names(corpus: Corpus) -> np.ndarray:
    """Each is its first recording's group or file. Arrays that share a name are numbered."""
    first = [corpus.listed[index] for index in np.unique(corpus.groups, return_index=True)[1]]
    names = [row.group or row.name for row in first]
    if len(set(names)) < len(names):
        names = [f"{name} {k}" for k, name in enumerate(names, 1)]
    return np.array(names, object)[corpus.groups]
