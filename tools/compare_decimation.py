"""Held-out accuracy on simulated tyres, with the decimation that `train` chooses and without.

python -m tools.compare_decimation [SEED ...]
"""

import sys
import tempfile
from unittest.mock import patch

import numpy as np

import lvqstream
from lvqstream.model import FrontEnd
from lvqstream.simulate import write_fleet
from lvqstream.sources.manifest import read_manifest
from lvqstream.status import was_judged
from tools.markdown import print_table


def _shares(model: lvqstream.Model, manifest) -> list[float]:
    """Of the judged windows, those nearest the right class, accepted, and accepted wrongly."""
    counts, recordings = np.zeros(4), read_manifest(manifest)
    for recording, result in zip(
        recordings, lvqstream.classify_files(model, recordings), strict=True
    ):
        windows = result.decisions.select(was_judged(result.decisions.status_code))
        right, accepted = windows.nearest == recording.label, windows.accepted
        counts += right.sum(), accepted.sum(), (accepted & ~right).sum(), len(windows)
    return list(counts[:3] / counts[3])


def main() -> None:
    seeds, shares = [int(each) for each in sys.argv[1:]] or [100, 101, 102, 103], []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as scratch:
            train, test = write_fleet(scratch, seed=seed, train_sets=16, test_sets=12, seconds=12)
            decimated = lvqstream.train(train, jobs=1).model
            with patch.object(FrontEnd, "decimated", lambda front_end: front_end):
                plain = lvqstream.train(train, jobs=1).model
            shares.append([_shares(model, test) for model in (decimated, plain)])
    rows = (
        [str(name), *(f"{ours:.1%} / {plain:.1%}" for ours, plain in np.transpose(pair))]
        for name, pair in zip([*seeds, "Mean"], [*shares, np.mean(shares, axis=0)], strict=True)
    )
    header = ["Seed", "Windows right", "Accepted", "Accepted and wrong"]
    print_table("Simulated tyres, decimated / not", header, rows)


if __name__ == "__main__":
    main()
