"""Telling a speed log's format from its first bytes, and reading it."""

import re
import shlex
from functools import partial
from pathlib import Path

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.speedlog.can.frames import CAN_FORMATS, read_frames
from lvqstream.sources.speedlog.can.log import read_can_log
from lvqstream.sources.speedlog.readers.mdf import read_mdf
from lvqstream.sources.speedlog.readers.table import read_speed_table
from lvqstream.sources.speedlog.readers.track import read_track
from lvqstream.sources.speedlog.readers.vbox import read_vbox
from lvqstream.sources.speedlog.readings import SpeedOptions, SpeedReadings

_READERS = {
    rb"\A(MDF {5}|UnFinMF )": read_mdf,
    rb"<gpx|<TrainingCenterDatabase": read_track,
    rb"(?mi)^\[(header|column names)\]\s*$": read_vbox,
}
_GPSBABEL = "convert it with GPSBabel: gpsbabel -t -i %s -f {log} -o gpx,gpxver=1.0 -F {gpx}"
_UNPACK = "give the log that it holds, after unpacking it with: %s"
# What else is given as a log, and what to do about it.
_NOT_READ = {
    rb"(?m)^\$G[A-Z](RMC|GGA|VTG|GSV|GSA),": "an NMEA log, which is not read; "
    + _GPSBABEL % "nmea",
    rb"(?s)\A.{8}\.FIT": "a FIT file, which is not read; " + _GPSBABEL % "garmin_fit",
    rb"<kml\b": "a KML file, which is not read; " + _GPSBABEL % "kml",
    rb"\A\x1f\x8b": "packed with gzip; " + _UNPACK % "gzip -dk {log}",
    rb"\ABZh\d1AY": "packed with bzip2; " + _UNPACK % "bzip2 -dk {log}",
    rb"\A\xfd7zXZ": "packed with xz; " + _UNPACK % "xz -dk {log}",
    rb"(?s)\A(.{4}ftyp|RIFF|RF64|fLaC|OggS|\x1aE\xdf\xa3)": (
        "a video or a sound file, not a speed log; give it as the recording. Its speed is a "
        "number, a log such as a camera's track exported as GPX, or tacho:CHANNEL"
    ),
    rb'(?m)\A\W*VERSION "|^BO_ \d+ \w+ ?:|<NetworkDefinition|<AUTOSAR|\AFormatVersion=': (
        "a CAN database, not a log; give it with --dbc, and the log of frames as the speed"
    ),
    rb"(?m)^\s*(\([\d :.-]+\)\s+)?[a-z]*can\d+\s+[0-9A-F]{3,8}\s+\[\d+\]": (
        "candump's output without times in seconds; record it with candump -l"
    ),
}
_FRAME_HEADINGS = rb"(?i)\A(?=.*\b(can.?)?(id|identifier|addr)\b)(?=.*\b(dlc|data.?bytes)\b)"


def read_any_format(log: Path, options: SpeedOptions) -> SpeedReadings:
    with opened(log) as file:
        head = file.read(4096)
    for pattern, reader in _READERS.items():
        if re.search(pattern, head):
            return reader(log, options)
    if log.suffix.lower() == ".gpx":
        return read_track(log, options)
    for name, pattern in CAN_FORMATS.items():
        if re.search(pattern, head):
            return read_can_log(log, name, partial(read_frames, log, name), options)
    for pattern, what in _NOT_READ.items():
        if re.search(pattern, head):
            source, target = (shlex.quote(str(each)) for each in (log, log.with_suffix(".gpx")))
            raise LvqstreamError(f"{log}: is {what.format(log=source, gpx=target)}")
    try:
        return read_speed_table(log, options)
    except LvqstreamError as error:
        if not re.search(_FRAME_HEADINGS, head) or options.column:
            raise
        raise LvqstreamError(
            f"{log}: is a table of CAN frames in a layout that is not read; export it as ASC, BLF "
            "or MDF, or write it with the columns time,addr,bus,data, as in 12.5,0x1A1,0,0x8813"
        ) from error
