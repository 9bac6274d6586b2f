import shlex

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
