"""The only code that touches PortAudio. It runs as a script, in a process of its own.

Under a frozen sound server every PortAudio call hangs, down to the one at exit, and only a process
can be killed. Here the callback also never waits for the caller's interpreter lock.

It writes packets to standard output: first the devices, then the audio that a line of JSON on
standard input asks for, until the next line asks for other audio. It ends when standard input
closes, as it does when the parent is killed.
"""

import json
import os
import queue
import signal
import struct
import sys
import threading
import time
from typing import Any, BinaryIO

PACKET = struct.Struct("<BdI")  # kind, time.monotonic() when it was made, bytes that follow
REPORT, AUDIO, AUDIO_AFTER_LOSS = range(3)  # a JSON object; float32 samples, channel by channel

BLOCKS_PER_S = 50
_DRIVER_BUFFER_S = 0.2


def _send(pipe: BinaryIO, kind: int, clock_s: float, content: bytes) -> None:
    pipe.write(PACKET.pack(kind, clock_s, len(content)) + content)
    pipe.flush()


def _report(pipe: BinaryIO, **facts: Any) -> None:
    _send(pipe, REPORT, time.monotonic(), json.dumps(facts).encode())


def _inputs(sounddevice: Any) -> list[dict[str, Any]]:
    return [
        {
            "number": device["index"],
            "name": device["name"],
            "system": sounddevice.query_hostapis(device["hostapi"])["name"],
            "channels": device["max_input_channels"],
            "sample_rate": round(device["default_samplerate"]),
            "is_default": device["index"] == sounddevice.default.device[0],
        }
        for device in sounddevice.query_devices()
        if device["max_input_channels"]
    ]


def _capture(sounddevice: Any, pipe: BinaryIO, requests: queue.Queue[dict[str, Any]]) -> bool:
    """Serve the next request. False if the device has gone."""
    request = requests.get()
    places, channels = request["places"], request["channels"]
    blocks: queue.Queue[tuple[int, float, bytes] | None] = queue.Queue()
    overrun = False

    def on_audio(data: Any, frames: int, times: Any, status: Any) -> None:
        nonlocal overrun
        clock_s = time.monotonic()
        if blocks.qsize() >= request["buffer_s"] * BLOCKS_PER_S:
            overrun = True
            return
        kind = AUDIO_AFTER_LOSS if overrun or status.input_overflow else AUDIO
        samples = memoryview(data).cast("f")
        chosen = b"".join(samples[place - 1 :: channels].tobytes() for place in places)
        blocks.put((kind, clock_s, chosen))
        overrun = False

    refusals = []
    for rate in request["rates"]:
        try:
            stream = sounddevice.RawInputStream(
                device=request["device"],
                channels=channels,
                samplerate=rate,
                dtype="float32",
                blocksize=max(1, rate // BLOCKS_PER_S),
                latency=_DRIVER_BUFFER_S,
                callback=on_audio,
                finished_callback=lambda: blocks.put(None),
            )
            stream.start()
        except sounddevice.PortAudioError as error:
            refusals.append(str(error))
            continue
        _report(pipe, sample_rate=rate)
        for block in iter(blocks.get, None):
            if not requests.empty():
                stream.close()
                return True
            _send(pipe, *block)
        return False
    _report(pipe, refusal=refusals[0])
    return True


def _serve(pipe: BinaryIO) -> None:
    _report(pipe, started=True)
    try:
        import sounddevice
    except Exception as error:  # OSError without the library, PortAudioError if it cannot start
        _report(pipe, failure=str(error), missing=isinstance(error, OSError | ImportError))
        return
    # On Windows, loading a library can hang while another thread waits on a piped standard input.
    requests: queue.Queue[dict[str, Any]] = queue.Queue()
    threading.Thread(target=_follow_parent, args=[requests], daemon=True).start()
    _report(pipe, devices=_inputs(sounddevice))
    while _capture(sounddevice, pipe, requests):
        pass


def _follow_parent(requests: queue.Queue[dict[str, Any]]) -> None:
    for line in sys.stdin.buffer:
        requests.put(json.loads(line))
    os._exit(0)


if __name__ == "__main__":
    # A service manager signals every process. The parent decides when the recording ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        packets = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # what a driver prints must not land among the packets
        _serve(packets)
    finally:
        os._exit(0)
