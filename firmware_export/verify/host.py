"""The probe as a process."""

import contextlib
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

from lvqstream.errors import LvqstreamError


class Process:
    """`order` is the program's byte order as `struct` spells it, for one run by an emulator."""

    def __init__(self, command: Sequence[str | Path], order: str = "=") -> None:
        self.order = order
        try:
            self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise LvqstreamError(
                f"what the compiler made does not run here ({error.strerror}); "
                "check that --cc fits --target"
            ) from error

    def call(self, command: bytes, payload: bytes) -> bytes:
        assert self._child.stdin
        with contextlib.suppress(BrokenPipeError):  # reading then says how it ended
            self._child.stdin.write(command + payload)
            self._child.stdin.flush()
        (words,) = struct.unpack(f"{self.order}I", self._read(4))
        return self._read(8 * words)

    def _read(self, size: int) -> bytes:
        assert self._child.stdout
        content = self._child.stdout.read(size)
        if len(content) < size:
            raise LvqstreamError(
                f"the exported code crashed (status {self._child.wait()}); export into a new folder"
            )
        return content

    def close(self) -> None:
        self._child.kill()
        self._child.communicate()
