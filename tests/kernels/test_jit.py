"""The cache of compiled code. Each `first_run` stands for a new process."""

import importlib
from contextlib import contextmanager

import numba
import pytest
from numba.core import event

from lvqstream.kernels.jit import kernel

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

SOURCE = """
def add_one(value):
    if value < 0:
        raise ValueError("negative")
    return value + 1
"""


@pytest.fixture
def function(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "small_kernel.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.reload(importlib.import_module("small_kernel")).add_one


def first_run(function):
    """Whether it had to compile."""
    with event.install_recorder("numba:compile") as compilations:
        assert kernel(function)(1) == 2
    return bool(compilations.buffer)


@contextmanager
def files_limited_to(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("size", [0, 3000], ids=["nothing fits", "only the index fits"])
def test_a_full_disk_means_an_uncached_run(function, size):
    with files_limited_to(size):
        compiled = [first_run(function), first_run(function)]
    assert compiled == [True, True]
    assert [first_run(function), first_run(function)] == [True, False]


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("content", [b"", b"\0" * 99, b"cno_such_module\nname\n."])
def test_a_damaged_cache_heals(function, tmp_path, files, content):
    first_run(function)
    (path,) = (tmp_path / "cache").rglob(files)
    path.write_bytes(content)
    assert [first_run(function), first_run(function)] == [True, False]


def test_a_damaged_cache_on_a_full_disk_means_an_uncached_run(function, tmp_path):
    first_run(function)
    (index,) = (tmp_path / "cache").rglob("*.nbi")
    index.write_bytes(b"")
    with files_limited_to(0):
        compiled = first_run(function)
    assert compiled


def test_a_kernels_own_error_is_raised_and_leaves_the_cache_alone(function):
    with pytest.raises(ValueError, match="negative"):
        kernel(function)(-1)
    assert not first_run(function)
