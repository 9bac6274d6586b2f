import numpy as np
import pytest
import soundfile

from lvqstream.errors import LvqstreamError
from lvqstream.sources.manifest import read_manifest


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Reads rows of a.wav, which lasts 30 minutes, under these further headings."""
    folder = tmp_path_factory.mktemp("segments")
    soundfile.write(folder / "a.wav", np.zeros(18_000), 10)

    def read(headings, *rows, **options):
        lines = [f"file;label;speed;{headings}", *(f"a.wav;x;80;{row}" for row in rows)]
        (folder / "m.csv").write_text("\n".join(lines))
        return read_manifest(folder / "m.csv", **options)

    return read


def spans(recordings):
    return [(each.start_s, each.end_s) for each in recordings]


@pytest.mark.parametrize(
    ("headings", "row"),
    [
        ("start;end", "90;1530"),
        ("start;end", "90,0;1 530,0"),
        ("start;end", "90 s;25,5 min"),
        ("Start (s);End [s]", "90;1530"),
        ("start_ms;end_ms", "90000;1530000"),
        ("Start time;Stop time", "1:30;25:30"),
        ("begin;duration", "1:30;24:00"),
        ("start;end", "01:30.0;25:30,0"),
        ("start;end", "0:01:30;00:25:30"),
        ("start;end", "12:01:30 AM;12:25:30 AM"),
        ("segment", "1:30-25:30"),
        ("Segment", "1:30 to 25:30"),
        ("segment", "1,5 – 25,5 min"),
        ("segment (ms)", "90000..1530000"),
        # m:ss, after a spreadsheet has taken it for hours and minutes
        ("start;end", "1:30;25:30:00"),
        ("start;end", "01:30:00;25:30:00"),
        ("start;end", "1:30:00 AM;25:30:00"),
        ("start (m:ss);end (m:ss)", "01:30:00;25:30:00"),
    ],
)
def test_times_as_people_and_spreadsheets_write_them(read, headings, row):
    [recording] = read(headings, row)
    assert (recording.start_s, recording.end_s, recording.extra) == (90, 1530, {})
    assert recording.title == "a.wav (1:30 to 25:30)"


def test_a_column_of_units_counts_and_a_segments_name_does_not(read):
    assert spans(read("start;end;time_unit;segment", "1500;3000;ms;2")) == [(1.5, 3)]
    assert spans(read("start;end;time_unit", "1;2;Minutes")) == [(60, 120)]
    assert spans(read("start;end", "1;2\n# times in minutes")) == [(60, 120)]
    assert spans(read("segment", "0-5", "5 to the end")) == [(0, 5), (5, None)]


def test_a_blank_stands_for_the_files_own_start_or_end(read):
    assert spans(read("start;end", ";10", "10;20.5", "20.5;")) == [
        (None, 10),
        (10, 20.5),
        (20.5, None),
    ]
    assert not read("start;end", ";")[0].is_segment


def test_whole_minutes_that_fit_the_file_either_way_need_a_heading_that_tells(read):
    with pytest.raises(LvqstreamError, match=r'line 2: "00:10:00" may be 10 min, or 10 s'):
        read("start;end", "00:10:00;00:20:00")
    assert spans(read("start (h:mm:ss);end", "00:10:00;00:20:00")) == [(600, 1200)]
    assert spans(read("start (m:ss);end", "00:10:00;00:20:00")) == [(10, 20)]
    assert spans(read("start;end", "00:10:00;00:20:01")) == [(600, 1201)]


def test_late_segments_are_not_taken_for_times_of_day(read):
    assert spans(read("start;end", "14:30;16:00")) == [(870, 960)]
    assert spans(read("start (m:ss);end", "14:30;15:01")) == [(870, 901)]


def test_one_mistyped_hour_does_not_shrink_the_other_segments(read):
    with pytest.raises(LvqstreamError, match="may be 5 min, or 5 s"):
        read("start;end", "0:05:00;0:10:00", "0:15:00;1:20:00")


@pytest.mark.parametrize(
    ("headings", "row"),
    [
        ("start;end", "Munich;Berlin"),
        ("start;end", "2025-03-01 14:30;01.03.2025 15:00"),
        ("segment", "motorway"),
        ("start_km;end_km", "10;20"),
        ("stop;duration", "1;12.5"),
    ],
)
def test_columns_that_are_no_times_in_the_file_are_ordinary_ones(read, headings, row):
    [recording] = read(headings, row)
    assert not recording.is_segment
    assert list(recording.extra.values()) == row.split(";")


@pytest.mark.parametrize(
    ("headings", "rows", "message"),
    [
        ("start;end", ["20;10"], "line 2: the segment ends at 10 s"),
        ("segment", ["2"], 'line 2: "2" under "segment" is no range of times'),
        ("start;end;unit", ["0;48000;samples"], "is not understood"),
        ("start;end", ["0;0"], "leave the end blank"),
        ("start;end", ["-1;10"], 'the start "-1" is not understood'),
        ("start;end", ["1:75;3:00"], 'the start "1:75" is not understood'),
        ("start;end", ["0;10", "soon;20"], 'line 3: the start "soon"'),
        ("start;end", ["1899-12-30 01:30:00;"], "is not understood"),
        ("start (m:ss);end", ["1.30;200"], 'the start "1.30" is not understood'),
        ("start;end", ["0,0625;0,104166666666667"], "fractions of a day"),
        ("start;end", ["14:30;15:01"], "looks like the time of day"),
        ("start", ["9:15 AM"], "looks like the time of day"),
        ("start_sample;end_sample", ["0;48000"], "counts samples"),
        ("start;end", ["0;10", "0;10"], "line 3: repeats the recording of line 2"),
        ("start;end", ["0;60", "10;20", "30;40"], "line 4: overlaps the segment of line 2"),
        ("start;end", ["5;10", ";"], "line 2: overlaps the segment of line 3"),
    ],
)
def test_a_refusal_names_its_cause(read, headings, rows, message):
    with pytest.raises(LvqstreamError, match=message):
        read(headings, *rows)


def test_segments_may_overlap_on_other_channels_or_where_nothing_is_scored(read):
    assert len(read("start;end;channel", "0;20;1", "10;30;2")) == 2
    assert len(read("start;end", "0;20", "10;30", labelled=False)) == 2


@pytest.mark.parametrize("headings", ["tstart;tend", "clip_start;clip_end", "time_start;time_end"])
def test_a_heading_may_say_what_starts(read, headings):
    assert spans(read(headings, "2;8")) == [(2, 8)]


@pytest.mark.parametrize("headings", ["Start;Ende", "start;length", "from;to", "onset;offset"])
def test_a_segment_in_other_words_is_not_passed_over(read, headings):
    with pytest.raises(LvqstreamError, match="look like a segment"):
        read(headings, "2;8")


def test_other_words_that_make_no_segment_are_ordinary_columns(read):
    assert spans(read("from;to", "Ulm;Bonn")) == spans(read("length", "20")) == [(None, None)]
    assert spans(read("start;offset", "2;8")) == [(2, None)]
    assert spans(read("start;end;length", "2;8;6")) == [(2, 8)]
