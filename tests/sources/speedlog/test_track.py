import shlex
import subprocess

import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.holding import held_for_s
from lvqstream.sources.speedlog.log import SpeedOptions, read_log
from tests.needs import program

METRES_PER_DEGREE_AT_60_NORTH = 55_597.5


def track(field=""):
    """Eastwards at 20 m/s."""
    points = "".join(
        f'<trkpt lat="60" lon="{20 * t / METRES_PER_DEGREE_AT_60_NORTH}">'
        f"<time>2026-05-22T07:00:{t:02}Z</time>{field}</trkpt>"
        for t in range(10)
    )
    return (
        '<gpx xmlns="http://www.topografix.com/GPX/1/1" xmlns:x="urn:x">'
        f"<trk><trkseg>{points}</trkseg></trk></gpx>"
    )


def read(tmp_path, text, **options):
    (tmp_path / "a.GPX").write_text(text)
    return read_log(tmp_path / "a.GPX", SpeedOptions(**options))


@pytest.mark.parametrize(
    ("field", "speed_kmh"),
    [
        ("", 72),
        ("<speed>0</speed>", 72),
        ("<speed>20.5</speed>", 73.8),
        ("<extensions><x:a><x:speed>20.5</x:speed></x:a></extensions>", 73.8),
        ("<speed>73</speed>", 73),
    ],
)
def test_speed_comes_from_the_field_in_its_true_unit_or_from_positions(tmp_path, field, speed_kmh):
    log = read(tmp_path, track(field))
    np.testing.assert_allclose(log.speeds, speed_kmh, rtol=1e-4)
    assert (log.last_s - log.first_s, log.wall_clock) == (9, True)


def test_points_far_apart_give_a_speed_throughout(tmp_path):
    points = track().split("<trkpt")
    log = read(tmp_path, "<trkpt".join([points[0], points[1], points[6], points[10]]))
    assert held_for_s(log.times_s - log.first_s, 9).sum() == 9
    np.testing.assert_allclose(log.speeds, 72, rtol=1e-4)


def test_a_tcx_track_is_read_from_its_positions_or_its_speed(tmp_path):
    def tcx(field):
        points = "".join(
            f"<Trackpoint><Time>2026-05-22T07:00:0{t}Z</Time>{field(t)}</Trackpoint>"
            for t in range(10)
        )
        return f"<TrainingCenterDatabase><Track>{points}</Track></TrainingCenterDatabase>"

    for field in (
        lambda t: "<Extensions><TPX><Speed>20</Speed></TPX></Extensions>",
        lambda t: (
            "<Position><LatitudeDegrees>60</LatitudeDegrees><LongitudeDegrees>"
            f"{20 * t / METRES_PER_DEGREE_AT_60_NORTH}</LongitudeDegrees></Position>"
        ),
    ):
        np.testing.assert_allclose(read(tmp_path, tcx(field)).speeds, 72, rtol=1e-4)


@pytest.mark.parametrize(("keyword", "name"), [("nmea", "NMEA"), ("garmin_fit", "FIT")])
def test_a_format_that_is_not_read_is_named_with_a_conversion_that_works(tmp_path, keyword, name):
    source, log = tmp_path / "source.gpx", tmp_path / "my drive.log"
    source.write_text(track("<speed>20</speed><fix>3d</fix>").replace("/1/1", "/1/0"))
    writing = ["-t", "-i", "gpx", "-f", source, "-o", keyword, "-F", log]
    subprocess.run([program("gpsbabel"), *writing], check=True)
    with pytest.raises(LvqstreamError, match=f"is an? {name}") as refusal:
        read_log(log, SpeedOptions())
    subprocess.run(shlex.split(str(refusal.value).partition("GPSBabel: ")[2]), check=True)
    converted = read_log(log.with_suffix(".gpx"), SpeedOptions())
    np.testing.assert_allclose(converted.speeds, [72] * 10, atol=0.05)


def test_a_phones_kml_track_is_named_with_a_conversion_that_works(tmp_path):
    times = "".join(f"<when>2026-05-22T07:00:0{t}Z</when>" for t in range(10))
    places = "".join(f"<gx:coord>9 {t * 20 / 111_195} 0</gx:coord>" for t in range(10))
    (log := tmp_path / "drive.kml").write_text(
        '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">'
        f"<Placemark><gx:Track>{times}{places}</gx:Track></Placemark></kml>"
    )
    with pytest.raises(LvqstreamError, match="is a KML file") as refusal:
        read_log(log, SpeedOptions())
    arguments = shlex.split(str(refusal.value).partition("GPSBabel: gpsbabel")[2])
    subprocess.run([program("gpsbabel"), *arguments], check=True)
    converted = read_log(log.with_suffix(".gpx"), SpeedOptions())
    np.testing.assert_allclose(converted.speeds, 72, atol=0.05)


def test_a_track_that_was_never_closed_is_read(tmp_path):
    assert read(tmp_path, track("<speed>20</speed>")[:-40]).speeds.size == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (track().replace("time>", "name>"), "no track points with times"),
        (track().replace("07:00:03", "soon"), "track point 4"),
        (track().replace("</trkseg>", "</seg>"), "not valid GPX"),
    ],
    ids=["route", "time", "xml"],
)
def test_a_track_without_speeds_is_refused(tmp_path, text, message):
    with pytest.raises(LvqstreamError, match=message):
        read(tmp_path, text)
