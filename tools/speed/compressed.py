"""Long M4A files: their memory, and the cost of a late segment."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np

from lvqstream.simulate import SAMPLE_RATE
from lvqstream.sources.audio import Audio, open_audio
from tools.speed.common import COMMAND, Row, cubic_model, driving, least_times, peak_mb

_PACKET = 1024  # samples


def write_m4a(path: Path, hours: float) -> Path:
    """AAC at 48 kHz and 64 kbit/s: the packets of 20 s, over and over."""
    frame = av.AudioFrame.from_ndarray(driving(20).astype(np.float32)[None], "fltp", "mono")
    frame.sample_rate, frame.pts = SAMPLE_RATE, 0
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", rate=SAMPLE_RATE, layout="mono", bit_rate=64000)
        coded = [bytes(packet) for packet in stream.encode(frame)]
        for number in range(round(hours * 3600 * SAMPLE_RATE / _PACKET)):
            packet = av.Packet(coded[number % len(coded)])
            packet.stream, packet.time_base = stream, stream.codec_context.time_base
            packet.pts = packet.dts = (number - 1) * _PACKET
            packet.duration = _PACKET
            container.mux(packet)
    return path


def _read_last_minute(audio: Audio) -> None:
    for _ in audio.segment(audio.duration_s - 60, None).blocks():
        pass


def measure(scratch: Path) -> Iterator[Row]:
    cubic_model(scratch).save(scratch / "model.json")
    classify = [*COMMAND, "classify", scratch / "model.json", "--speed", "90"]
    peak_mb([*classify, write_m4a(scratch / "short.m4a", 0.01)])  # compiles the kernels
    paths = [write_m4a(scratch / f"{hours}.m4a", hours) for hours in (10, 1)]
    ten, one = (peak_mb([*classify, path]) for path in paths)
    work = "`classify` of M4A, peak memory for ten hours against one"
    growth = f"{(ten - one) / 9:.1f} MB an hour"
    yield work, f"{ten:.0f} against {one:.0f} MB", growth, "≤ 15 MB an hour"
    ten, one = least_times([partial(_read_last_minute, open_audio(path)) for path in paths], 5)
    work = "Reading the last minute of each"
    yield work, f"{ten:.3f} against {one:.3f} s", f"{ten / one:.2f}×", "none"
