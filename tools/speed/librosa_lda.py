"""What one would write without lvqstream: librosa's mel bands into scikit-learn's LDA.

python librosa_lda.py LDA.joblib AUDIO.wav SPEED
"""

import sys

import joblib
import librosa
import numpy as np

WINDOW_FRAMES = 94


def features(path: str, speed: float) -> np.ndarray:
    samples, rate = librosa.load(path, sr=None)
    framing = {"n_fft": 1024, "hop_length": 512, "center": False}
    levels = np.log(librosa.feature.melspectrogram(y=samples, sr=rate, n_mels=64, **framing).T)
    levels -= levels.mean(axis=1, keepdims=True)
    return np.column_stack([levels, np.full(len(levels), speed, np.float32)])


def main() -> None:
    lda = joblib.load(sys.argv[1])
    scores = lda.decision_function(features(sys.argv[2], float(sys.argv[3])))
    windows = len(scores) // WINDOW_FRAMES
    means = scores[: windows * WINDOW_FRAMES].reshape(windows, WINDOW_FRAMES, -1).mean(axis=1)
    for second, best in enumerate(means.argmax(axis=1)):
        print(f"{second},{lda.classes_[best]}")


if __name__ == "__main__":
    main()
