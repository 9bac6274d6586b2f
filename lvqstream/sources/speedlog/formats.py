"""Telling a speed log's format from its first bytes, and reading it."""

import re
from pathlib import Path

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.speedlog.can.frames import CAN_FORMATS
from lvqstream.sources.speedlog.can.log import read_can_log
from lvqstream.sources.speedlog.readers.mdf import read_mdf
from lvqstream.sources.speedlog.readers.table import read_speed_table
from lvqstream.sources.speedlog.readers.track import read_track
from lvqstream.sources.speedlog.readers.vbox import read_vbox
from lvqstream.sources.speedlog.readings import SpeedOptions, SpeedReadings
from lvqstream.text import quoted

_READERS = {
    rb"\A(MDF {5}|UnFinMF )": read_mdf,
    rb"<gpx|<TrainingCenterDatabase": read_track,
    rb"(?mi)^\[(header|column names)\]\s*$": read_vbox,
}
# Formats that GPSBabel converts, with its name for each.
_CONVERTED = {
    rb"(?m)^\$G[A-Z](RMC|GGA|VTG|GSV|GSA),": ("an NMEA log", "nmea"),
    rb"(?s)\A.{8}\.FIT": ("a FIT file", "garmin_fit"),
}
_CANDUMP_WITHOUT_SECONDS = rb"(?m)^\s*(\([\d :.-]+\)\s+)?[a-z]*can\d+\s+[0-9A-F]{3,8}\s+\[\d+\]"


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
            return read_can_log(log, name, options)
    for pattern, (name, keyword) in _CONVERTED.items():
        if re.search(pattern, head):
            source, target = (quoted(str(each), 4096) for each in (log, log.with_suffix(".gpx")))
            raise LvqstreamError(
                f"{log}: is {name}, which is not read; convert it with GPSBabel: "
                f"gpsbabel -t -i {keyword} -f {source} -o gpx,gpxver=1.0 -F {target}"
            )
    if re.search(_CANDUMP_WITHOUT_SECONDS, head):
        raise LvqstreamError(
            f"{log}: is candump's output without times in seconds; record it with candump -l"
        )
    return read_speed_table(log, options)
