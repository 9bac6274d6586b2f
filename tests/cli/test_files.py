import shlex
import shutil

import pytest

from tests.cli.running import run


@pytest.mark.parametrize(
    "command",
    [
        "train {manifest} -o loop",
        "train {manifest} -o m.json --report loop",
        "calibrate {model} {manifest} -o loop",
        "evaluate {model} {manifest} --report loop",
        "classify {model} {manifest} -o loop",
        "classify {model} {audio} --speed 55 --plot loop.png",
        "listen {model} --speed 55 -o loop",
        "listen {model} --speed 55 --record loop",
        "record loop --label new --group a --speed 55",
        "export {model} -o loop",
        "simulate loop",
        "demo loop",
    ],
)
@pytest.mark.parametrize("place", ["loop", "loop/inside"])
def test_an_output_on_a_loop_of_links_is_refused_by_name(whines, tmp_path, command, place):
    for name in ("loop", "loop.png"):
        (tmp_path / name).symlink_to(name)
    paths = {"model": "model.json", "manifest": "test.csv", "audio": "s1-c0-g0-55.wav"}
    quoted = {key: shlex.quote(str(whines / name)) for key, name in paths.items()}
    arguments = shlex.split(command.replace("loop", place).format(**quoted))
    errors = run(*arguments, cwd=tmp_path, status=1).stderr
    assert errors.splitlines()[-1].startswith("error: loop")
    assert {path.name for path in tmp_path.iterdir()} == {"loop", "loop.png"}


@pytest.fixture(scope="module")
def kept(whines, tmp_path_factory):
    """A state, a model, a recording and a manifest, and life.csv to track."""
    folder = tmp_path_factory.mktemp("kept")
    (folder / "life.csv").write_text(f"file,speed,odometer_km\n{whines}/s1-c0-g0-55.wav,55,1\n")
    given = "--along", "odometer_km", "--state", "state"
    run("track", whines / "model.json", "life.csv", *given, cwd=folder)
    for name, file in ("model", "model.json"), ("audio", "s1-c1-g0-55.wav"), ("rows", "train.csv"):
        shutil.copy(whines / file, folder / name)
    return folder


def arguments_of(command, whines, kept):
    paths = {"model": whines / "model.json", "manifest": whines / "test.csv"}
    paths |= {"audio": whines / "s1-c0-g0-55.wav", "life": kept / "life.csv"}
    return [word.format(**paths) for word in command.split()]


WRITE_A_MODEL = [
    "train {manifest} -o",
    "calibrate {model} {manifest} -o",
    "adapt {model} {manifest} -o",
]
WRITE_A_RESULT = [
    "evaluate {model} {manifest} --report",
    "classify {model} {audio} --speed 55 -o",
    "classify {model} {audio} --speed 55 --summary -o",
    "classify {model} {audio} --speed 55 --plot",
    "track {model} {life} --along odometer_km -o",
    "track {model} {life} --along odometer_km --plot",
    "track {model} {life} --along odometer_km --report",
]
WRITE_MORE = [
    "train {manifest} -o new.json --report",
    "calibrate {model} {manifest} -o new.json --report",
    "adapt {model} {manifest} -o new.json --plot",
    "listen {model} --speed 55 -o",
]


@pytest.mark.parametrize("command", WRITE_A_MODEL + WRITE_A_RESULT + WRITE_MORE)
def test_no_output_replaces_a_file_of_another_kind(whines, kept, tmp_path, command):
    for name in {"state", "model", "audio", "rows"} - {"model" * (command in WRITE_A_MODEL)}:
        shutil.copy(kept / name, tmp_path / "a.png")
        errors = run(*arguments_of(command, whines, kept), "a.png", cwd=tmp_path, status=1).stderr
        assert errors.splitlines()[-1].startswith("error: a.png: holds ")
        assert "..." not in errors  # no work has begun
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [(kept / name).read_bytes()]


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("track {model} {life} --along odometer_km --state a.json", "a.json"),
        ("export {model} --name a -o .", "a.bin"),
        ("export {model} --name a -o .", "a_model.h"),
        ("simulate .", "train.csv"),
        ("demo .", "report.html"),
        ("record . --label new --group a --speed 55", "manifest.csv"),
    ],
)
def test_a_state_or_a_folder_of_outputs_spares_other_files(whines, kept, tmp_path, command, file):
    for name in ("model", "audio"):
        shutil.copy(kept / name, tmp_path / file)
        assert file in run(*arguments_of(command, whines, kept), cwd=tmp_path, status=1).stderr
        assert (tmp_path / file).read_bytes() == (kept / name).read_bytes()


@pytest.mark.parametrize("command", [WRITE_A_MODEL[1], *WRITE_A_RESULT])
def test_a_command_replaces_its_own_output(whines, kept, tmp_path, command):
    for _ in range(2):
        run(*arguments_of(command, whines, kept), "a.png", cwd=tmp_path)
