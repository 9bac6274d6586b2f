"""Telling whether a file broke off. Each format shows it in its own way, and some do not."""

import re
from typing import Any

import av

from lvqstream.sources.audio.compressed.source import BARE_FORMATS, ONE_LENGTH_FORMATS, ByteSource

_SLACK_S = 0.5  # a Matroska file need not say how long its last packet is
_LARGEST_OGG_PAGE = 27 + 255 + 255 * 255
_LARGEST_MP3_FRAME = 1441
# For each coding, the bytes of a frame's header that fix its size, and the largest size.
_FRAME_SIZES = {
    "mp2": (slice(1, 3), 1729),
    "mp3": (slice(1, 3), _LARGEST_MP3_FRAME),
    "ac3": (slice(4, 5), 3840),
    "eac3": (slice(2, 4), 4096),
}
_MPEG_PACKET = re.compile(rb"\0\0\x01[\xbb-\xff](?=(..))", re.DOTALL)  # and its size
# After the name: flags that say that both follow, the number of frames, and that of bytes.
_XING = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", re.DOTALL)
# The GUID of the file's properties, their size, the file's GUID, and the file's size.
_ASF_SIZE = re.compile(rb"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11.{32}(.{8})", re.DOTALL)


class Ending:
    """Watches a source's packets go by."""

    def __init__(self, source: ByteSource, stream: Any) -> None:
        self._source, self._kind = source, source.kind
        self._longest_s = (stream.container.duration or 0) / av.time_base
        self._reached_s, self._first_byte, self._partial = 0.0, -1, False
        self._frame_bytes: dict[bytes, int] = {}
        self._sizes = None
        if self._kind in (*BARE_FORMATS, "mpeg", "mpegts"):  # whose packets are single frames
            self._sizes = _FRAME_SIZES.get(stream.codec_context.codec.canonical_name)

    def see(self, byte: int, packet: av.Packet) -> None:
        self._partial = packet.is_corrupt
        if self._kind in ONE_LENGTH_FORMATS and packet.pts is not None:
            end_s = (packet.pts + (packet.duration or 0)) * packet.time_base
            self._reached_s = max(self._reached_s, float(end_s))
        elif self._sizes:
            header, largest = self._sizes
            usual = self._frame_bytes.setdefault(bytes(packet)[header], packet.size)
            self._partial = packet.size < usual <= largest
            self._first_byte = byte if self._first_byte < 0 else self._first_byte

    def is_early(self) -> bool:
        source, size = self._source, self._source.size
        match self._kind:
            case _ if self._partial:
                return True
            case "matroska" | "flv":
                return self._reached_s < self._longest_s - _SLACK_S
            case "mp3":  # FFmpeg's own length may be a guess from the first bit rate
                start = max(0, self._first_byte - _LARGEST_MP3_FRAME)
                xing = _XING.search(source.read(start, self._first_byte - start))
                return bool(xing and int.from_bytes(xing[1]) > size)
            case "asf":
                stated = _ASF_SIZE.search(source.read(0, 1 << 16))
                return bool(stated and int.from_bytes(stated[1], "little") > size)
            case "avi":
                return int.from_bytes(source.read(4, 4), "little") + 8 > size
            case "caf":  # an unknown size is negative
                stated = re.search(rb"data(\0.{7})", source.read(0, 1 << 16), re.DOTALL)
                return bool(stated and stated.end() + int.from_bytes(stated[1]) > size)
            case "mpeg":  # its last packet ends with it, but for an end code and padding
                tail = source.read(size - (1 << 17), 1 << 17)
                end = len(tail.rstrip(b"\0").removesuffix(b"\0\0\x01\xb9"))
                ends = (m.end() + 2 + int.from_bytes(m[1]) for m in _MPEG_PACKET.finditer(tail))
                return not any(end <= each <= len(tail) for each in ends)
            case "mpegts":
                return all(size % packet_bytes for packet_bytes in (188, 192, 204))
            case "ogg":
                return not _closes_ogg(source.read(size - _LARGEST_OGG_PAGE, _LARGEST_OGG_PAGE))
        return False


def _closes_ogg(tail: bytes) -> bool:
    # RFC 3533: the flags, 20 bytes, the number of segments, and each one's size. 4 marks the end.
    page = tail.rpartition(b"OggS\0")[2]
    if len(page) < 22 or not page[0] & 4:
        return False
    return len(page) >= 22 + page[21] + sum(page[22 : 22 + page[21]])
