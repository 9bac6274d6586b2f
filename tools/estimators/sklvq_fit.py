"""Run inside sklvq's own environment: fit its GMLVQ on a saved split, and print JSON."""

import json
import sys
import time

import numpy as np
from sklvq import GMLVQ

if __name__ == "__main__":
    split = np.load(sys.argv[1])
    model = GMLVQ(solver_type="lbfgs", random_state=0)
    start = time.process_time()
    model.fit(split["X"], split["y"])
    seconds = time.process_time() - start
    print(
        json.dumps({"seconds": seconds, "accuracy": model.score(split["X_test"], split["y_test"])})
    )
