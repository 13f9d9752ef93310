"""Threads that each keep a share of the rows for a whole fit.

They are handed work a thousand times a second. An executor's `submit` is not safe for that: Ctrl-C
inside it can leave a lock held, and the fit then never ends. A `SimpleQueue` holds no such lock.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from queue import SimpleQueue
from threading import Thread
from typing import Any

#: A thread is not worth waking for fewer rows.
ROWS_PER_THREAD = 4096

#: ``over_rows(job)`` calls ``job(start, stop)`` on each share, and returns the results in order.
OverRows = Callable[[Callable[[int, int], Any]], list[Any]]


@contextmanager
def row_threads(n_rows: int, n_threads: int) -> Iterator[OverRows]:
    """Yield an `OverRows` that uses up to `n_threads` threads, the caller's among them."""
    shares = max(1, min(n_threads, n_rows // ROWS_PER_THREAD))
    own, *others = pairwise(n_rows * i // shares for i in range(shares + 1))
    mail: list[tuple[SimpleQueue, SimpleQueue]] = [(SimpleQueue(), SimpleQueue()) for _ in others]

    def over_rows(job: Callable[[int, int], Any]) -> list[Any]:
        for jobs, _ in mail:
            jobs.put(job)
        results = [job(*own), *(answers.get() for _, answers in mail)]
        for result in results:
            if isinstance(result, Exception):
                raise result
        return results

    try:
        for queues, rows in zip(mail, others, strict=True):
            Thread(target=_serve, args=(*queues, *rows), daemon=True).start()
        yield over_rows
    finally:
        for jobs, _ in mail:
            jobs.put(None)


def _serve(jobs: SimpleQueue, answers: SimpleQueue, start: int, stop: int) -> None:
    while job := jobs.get():
        try:
            answers.put(job(start, stop))
        except Exception as error:
            answers.put(error)
