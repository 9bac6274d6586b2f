"""GMLVQ's speed on one thread, in CPU time: `python -m tools.bench_estimators`.

The first run installs sklvq, which needs an older scikit-learn, in an environment of its own
under the user's cache folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from threadpoolctl import threadpool_limits

from lvqstream.learn import GMLVQ
from tools.estimators.accuracy import large_set
from tools.markdown import print_table

PEER_PACKAGES = ["sklvq==0.1.2", "scikit-learn==1.6.1"]
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
REPEATS = 5


def seconds(*jobs: Callable[[], object]) -> list[float]:
    """Each job's least CPU time. They take turns, so a busy spell slows them alike."""
    least = [np.inf] * len(jobs)
    for _ in range(1 + REPEATS):  # the first round also compiles
        for index, job in enumerate(jobs):
            start = time.process_time()
            job()
            least[index] = min(least[index], time.process_time() - start)
    return least


def fit_sklvq(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> dict:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = cache / "lvqstream" / f"sklvq-{sys.implementation.cache_tag}"
    python = home / ("Scripts" if os.name == "nt" else "bin") / "python"
    venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-q", *PEER_PACKAGES], check=True)
    script = Path(__file__).parent / "estimators" / "sklvq_fit.py"
    with tempfile.TemporaryDirectory() as folder:
        split = Path(folder) / "split.npz"
        np.savez(split, X=X, y=y, X_test=X_test, y_test=y_test)
        command = [python, "-I", "-W", "ignore::FutureWarning", script, split]
        return json.loads(subprocess.check_output(command, env=os.environ | ONE_THREAD))


def main() -> None:
    X, y, X_test, y_test = large_set()
    peer = fit_sklvq(X, y, X_test, y_test)
    more_X, more_y, _, _ = large_set(10 * len(X))
    million = np.tile(X.astype(np.float32), (50, 1))
    with threadpool_limits(1):
        model = GMLVQ()
        fit_more, fit = seconds(lambda: model.fit(more_X, more_y), lambda: model.fit(X, y))
        # Fitted on float32, LDA predicts in float32 too.
        lda = LinearDiscriminantAnalysis().fit(X.astype(np.float32), y)
        predict, predict_tenth, predict_lda = seconds(
            lambda: model.predict(million),
            lambda: model.predict(million[:100_000]),
            lambda: lda.predict(million),
        )
    comparisons = [
        ("Fit 20k × 64: sklvq (L-BFGS) / GMLVQ", peer["seconds"], fit, "at least 50"),
        ("Predict 1M × 64 float32: LDA / GMLVQ", predict_lda, predict, "at least 1"),
        ("Fit: 200k rows / 20k rows", fit_more, fit, "at most 12"),
        ("Predict: 1M rows / 100k rows", predict, predict_tenth, "at most 12"),
    ]
    print_table(
        "CPU time on one thread",
        ["Comparison", "Seconds", "Ratio", "Target"],
        (
            [name, f"{a:.3f} / {b:.3f}", f"{a / b:.2f}", target]
            for name, a, b, target in comparisons
        ),
    )
    print(f"\nTest accuracy: GMLVQ {model.score(X_test, y_test):.1%}, sklvq {peer['accuracy']:.1%}")


if __name__ == "__main__":
    main()
