"""Long work is a generator that yields its progress and returns its result."""

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")


def finish(steps: Generator[object, None, Result]) -> Result:
    """Run to the end, ignoring progress."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result


def rescaled(
    steps: Generator[float, None, Result], start: float, stop: float
) -> Generator[float, None, Result]:
    """Report a part's fraction done as the stretch from `start` to `stop` of a larger job."""
    while True:
        try:
            fraction = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield start + fraction * (stop - start)
