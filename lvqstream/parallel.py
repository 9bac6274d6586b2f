"""Work spread over an executor, and its progress."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar
from uuid import uuid4

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, float, float], None]  # called with the stage, the work done and the total


def quiet(stage: str, done: float, total: float) -> None:
    """The progress callback that shows nothing."""


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], executor: Executor | None, *, ahead: int = 256
) -> Iterator[R]:
    """`map` on an executor, holding at most `ahead` results that have not been asked for."""
    if executor is None:
        yield from map(function, items)
        return
    waiting: deque[Future[R]] = deque()
    try:
        for item in items:
            waiting.append(executor.submit(_afresh, function, item, uuid4().hex))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def _afresh(function: Callable[[T], R], item: T, unique: str) -> R:
    """Dask gives the result of an earlier task with equal arguments, though a file has changed."""
    return function(item)
