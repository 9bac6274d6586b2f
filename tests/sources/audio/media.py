"""Compressed files and videos, written with PyAV."""

import av
import numpy as np

from lvqstream.sources.audio.decoders import open_decoder

RATE = 16000


def sweep(seconds, low_hz=200, rate=RATE):
    """A rising tone. No stretch of it is like another, so a shift in time shows."""
    time_s = np.arange(round(seconds * rate)) / rate
    return 0.3 * np.sin(2 * np.pi * (low_hz + 20 * time_s) * time_s)


def write(
    path, *tracks, codec="aac", rates=None, video=False, stamp=lambda n: n, options=None, **tags
):
    """`tracks` are frames, or frames × channels. `stamp` moves a packet's time, or drops it."""
    rates = rates or [RATE] * len(tracks)
    tracks = [np.float32(track).reshape(len(track), -1) for track in tracks]
    with av.open(str(path), "w", options=options or {}) as container:
        container.metadata.update(tags)
        if video:
            pictures = container.add_stream("mpeg4", rate=5, width=32, height=32)
        streams = [
            container.add_stream(codec, rate=rate, layout=f"{track.shape[1]}c")
            for track, rate in zip(tracks, rates, strict=True)
        ]
        if codec == "wmav2":  # which has no default
            streams[0].codec_context.bit_rate = 32000
        packets = []
        if video:
            for number in range(round(5 * len(tracks[0]) / rates[0]) if tracks else 5):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
                picture.pts = number
                packets += pictures.encode(picture)
            packets += pictures.encode(None)
        for stream, track in zip(streams, tracks, strict=True):
            for start in [*range(0, len(track), 1000), None]:
                for packet in stream.encode(
                    None if start is None else _frame(stream, track, start)
                ):
                    if (moved := stamp(packet.pts)) is not None:
                        packet.pts = packet.dts = moved
                        packets.append(packet)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _frame(stream, track, start):
    samples, coder = track[start : start + 1000].reshape(1, -1), stream.codec_context
    frame = av.AudioFrame.from_ndarray(samples, "flt", coder.layout.name)
    frame.sample_rate, frame.pts = coder.sample_rate, start
    return frame


def read(path, *part, size=3001):
    """Frames × channels."""
    return np.concatenate(list(open_decoder(path).frames(size, *part)))


def error_db(heard, wanted):
    return 10 * np.log10(np.mean(np.square(heard - wanted)) / np.mean(np.square(wanted)) + 1e-20)


def notes(path):
    return " ".join(open_decoder(path).notes)
