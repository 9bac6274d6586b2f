"""Work spread over an executor, and its progress."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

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
            waiting.append(executor.submit(function, item))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
