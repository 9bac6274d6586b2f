import contextlib
import math
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstream.errors import LvqstreamError
from lvqstream.sources.limits import MAX_MANIFEST_BYTES
from lvqstream.sources.manifest import Recording, read_manifest
from tests.needs import shared

CLEAN = "file,label,speed\na.wav,très usé – été,80.5\nsub/b.wav,neu,100\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifest")
    (folder / "sub").mkdir()
    for name in ("a.wav", "sub/b.wav", "c.wav", "80.csv"):
        (folder / name).touch()
    return folder


@pytest.fixture(scope="module")
def read(folder):
    def read(text, encoding="utf-8", **options):
        (folder / "m.csv").write_bytes(text.encode(encoding))
        return read_manifest(folder / "m.csv", encoding="cp1252", **options)

    return read


def essentials(recordings):
    return [(each.path, each.label, each.speed) for each in recordings]


def test_every_column_is_read_and_survives_pickling(read, folder):
    rows = read(
        "file,label,speed,group,offset,channel,Road\n"
        "a.wav,new,80.csv,A,-1.5,2,wet\nc.wav,worn,50,B,Auto,,\n"
    )
    assert pickle.loads(pickle.dumps(rows)) == [
        Recording(
            folder / "a.wav", "a.wav", "new", folder / "80.csv", "A", -1.5, 2, {"Road": "wet"}
        ),
        Recording(folder / "c.wav", "c.wav", "worn", 50.0, "B", "auto", None, {"Road": ""}),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ") + ",,\n\n# a remark\n",
        CLEAN.replace("80.5", '"80,5"'),
        CLEAN.replace("80.5", "80.5 km/h"),
        "sep=;\r\nDrives, by speed;;\r\n;;\r\n File Name ;LABEL;Speed\r\n"
        "A.WAV;très usé – été;80,5\r\n;;\r\n.\\Sub\\b.wav;neu;100\r\n",
        ",speed,file,label\n0,80.5,C:\\drives\\a.wav,très usé – été\n1,100,D:\\x\\sub\\b.wav,neu",
    ],
)
def test_a_spreadsheets_manifest_reads_like_the_clean_one(read, folder, text, encoding):
    assert essentials(read(text, encoding)) == [
        (folder / "a.wav", "très usé – été", 80.5),
        (folder / "sub/b.wav", "neu", 100),
    ]


def test_labels_and_groups_that_differ_by_case_or_spaces_take_the_first_spelling(read):
    rows = read("file,label,speed,group\na.wav,Half worn,1,Set 1\nc.wav,half\xa0 WORN ,1,set1\n")
    assert {(row.label, row.group) for row in rows} == {("Half worn", "Set 1")}


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Speed (m/s)", "10"),
        ("speed_mps", "10"),
        ("speed (mph)", "10m/s"),
        *((f"speed,{name}", "10,m/s") for name in ("unit", "unit_speed", "Einheit", "Unité", "")),
        ("depth,unit,speed,unit", "3,mm,10,m/s"),
    ],
)
def test_a_stated_unit_is_converted(read, heading, cell):
    assert read(f"file,label,{heading}\na.wav,x,{cell}\n")[0].speed == 36


@pytest.mark.parametrize(
    ("heading", "unit"),
    [("speed_unit", "rpm"), ("Speed Units", "Hz"), ("speedunit", "M4"), ("unit", "RPM")],
)
def test_a_rows_unit_that_cannot_be_converted_is_refused(read, heading, unit):
    with pytest.raises(LvqstreamError, match=r"line 2: .* cannot be converted"):
        read(f"file,label,speed,{heading}\na.wav,x,900,{unit}\n")


def test_a_row_with_a_log_cannot_state_such_a_unit_either(read):
    with pytest.raises(LvqstreamError, match=r"line 2: .* cannot be converted"):
        read("file,label,speed,speed_unit\na.wav,x,80.csv,rpm\n")


def test_a_rows_unit_may_be_the_models_or_blank(read):
    rows = read("file,label,speed,speed_unit\na.wav,x,900,1/min\nc.wav,x,600,\n", unit="rpm")
    assert [row.speed for row in rows] == [900, 600]


def test_a_bare_unit_column_may_name_a_machine(read):
    (row,) = read("file,label,speed,unit\na.wav,x,900,M4\n", unit="rpm")
    assert (row.speed, row.extra) == (900, {"unit": "M4"})


@pytest.mark.parametrize("cell", ["1,200", "1.200"])
def test_a_mark_that_may_group_thousands_is_not_guessed(read, cell):
    with pytest.raises(LvqstreamError, match=r"line 2: .* write 1200 or 1\.2000"):
        read(f"file;label;speed\na.wav;x;{cell}\nc.wav;x;900\n", unit="rpm")


def test_another_row_settles_the_decimal_mark(read):
    rows = read("file;label;speed\na.wav;x;1.200\nc.wav;x;900,5\n", unit="rpm")
    assert [row.speed for row in rows] == [1200, 900.5]


def test_all_faults_come_together_by_line(read):
    with pytest.raises(LvqstreamError) as caught:
        read(
            "title\nfile,label,speed,group,offset,channel\n"
            "gone.wav,,fast,A,soon,0\n\na.wav,x,80,,,\nA.wav,#N/A,80,A,,\nc.wav,x,80,5,A,0,1\n"
        )
    wanted = [
        (3, "no such file"),
        (3, "label is blank"),
        (3, "neither a number nor a file"),
        (3, "offset"),
        (3, "channel"),
        (5, "group is blank"),
        (6, "spreadsheet's error"),
        (6, "repeats the recording of line 5"),
        (7, "7 cells under 6 headings"),
    ]
    for fault, (line, words) in zip(str(caught.value).splitlines(), wanted, strict=True):
        assert f"m.csv, line {line}: " in fault
        assert words in fault


def test_only_training_needs_labels(read):
    assert read("file,speed\na.wav,80\n", labelled=False)[0].label == ""
    with pytest.raises(LvqstreamError, match='no "label" column among "file", "speed"'):
        read("file,speed\na.wav,80\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label,speed\n", "lists no recordings"),
        ("file,label,speed,Speed\na.wav,x,1,2\n", 'more than one "speed"'),
        ("file,label,speed,offset_ms\na.wav,x,1,2\n", "give seconds"),
        ('file,label,speed\na.wav,"x,1\nc.wav,x,1\n', "line 2: .*quotation mark"),
        ("file,label,speed (rpm)\na.wav,x,900\n", "cannot be converted"),
        ("file,label,speed\n\x1b[31m.wav,x,1\n", r'"\\x1b\[31m.wav"'),
        ("PK\x03\x04", "save the table as CSV"),
        ("file,label,speed" + ",x" * 5000, "limit of 5000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(read, text, message):
    with pytest.raises(LvqstreamError, match=message):
        read(text)


def test_a_manifest_past_the_limits_is_refused(read, folder):
    with pytest.raises(LvqstreamError, match="limit of 100000 rows"):
        read("file,label,speed\n" + "a.wav,x,1\n" * 100_001)
    with (folder / "m.csv").open("wb") as file:
        file.truncate(MAX_MANIFEST_BYTES + 1)
    with pytest.raises(LvqstreamError, match="limit of 32 MiB"):
        read_manifest(folder / "m.csv")


CELLS = st.text(max_size=5) | st.sampled_from(
    ["a.wav", "80.csv", "80", "1,2.3", "1e999", "~x", "C:\\", "..", "x" * 300, '"', "auto", "²"]
)


@settings(max_examples=300)
@given(st.lists(st.lists(CELLS, max_size=7), max_size=3), st.sampled_from(",;\t"))
def test_any_rows_give_recordings_or_our_error(read, rows, delimiter):
    header = ["file", "speed", "label", "group", "offset", "channel"]
    with contextlib.suppress(LvqstreamError):
        for row in read("\n".join(map(delimiter.join, [header, *rows])), labelled=False):
            assert row.path.is_file()
            assert not isinstance(row.speed, float) or math.isfinite(row.speed)


@pytest.mark.parametrize(
    ("name", "unit", "rows"),
    [
        ("motor-microphone", "throttle", 43),
        ("bearing-rig", "rpm", 21),
        ("robot-terrain", "m/s", 68),
    ],
)
@pytest.mark.real_data
def test_the_public_manifests_are_taken_as_they_are(name, unit, rows):
    assert len(read_manifest(shared(f"data/{name}/manifest.csv"), unit=unit)) == rows


def test_a_row_keeps_its_line_its_channels_name_and_every_other_column(read):
    [row] = read("title\nfile,label,speed,channel,Channel name,note,note\n\na.wav,x,1,2,FR,a,b\n")
    assert (row.line, row.channel_name, row.extra) == (4, "FR", {"note": "a", "note 2": "b"})
    assert (row.title, row.where[-13:]) == ("a.wav (FR)", "m.csv, line 4")


def test_speeds_may_be_absent_only_where_they_are_optional(read):
    assert read("file,label,road\na.wav,x,wet\n", speeds="optional")[0].speed is None
    with pytest.raises(LvqstreamError, match='no "speed" column'):
        read("file,label\na.wav,x\n")
    with pytest.raises(LvqstreamError, match="line 3: the speed is blank"):
        read("file,label,speed\na.wav,x,1\nc.wav,x,\n", speeds="optional")


@pytest.mark.parametrize(
    "column", ["Velocity,80", "km/h,80", "rpm,900", "Vehicle speed,80", "v_kmh,80", "gps,80.csv"]
)
def test_a_speed_under_another_heading_never_gives_a_static_model(read, column):
    heading, cell = column.split(",")
    with pytest.raises(LvqstreamError, match=f'"{heading}" looks like one; head it "speed'):
        read(f"file,label,{heading}\na.wav,x,{cell}\n", speeds="optional")


def test_ignored_speeds_are_an_ordinary_column(read):
    [row] = read("file,label,speed\na.wav,x,fast\n", speeds="ignored")
    assert (row.speed, row.extra) == (None, {"speed": "fast"})
