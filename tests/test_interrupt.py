"""Ctrl-C ends a fit with a KeyboardInterrupt, wherever in the library it lands."""

import signal

import numpy as np
import pytest
from scipy import sparse

from mlssl_lib.clustering import SCAPC, FuzzyCMeans
from mlssl_lib.clustering._threads import row_threads
from mlssl_lib.multilabel import IMLCU

X = np.random.default_rng(0).random((9000, 20))
Y = np.where(np.arange(9000)[:, None] < 30, X[:, :3] > 0.5, -1)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that sends signals")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("model", "data"),
    [
        (FuzzyCMeans(8, n_init=1, max_iter=20, n_jobs=2), [X]),
        (SCAPC(max_iter=5), [X]),
        (IMLCU(), [sparse.csr_array(X / 3), Y]),
    ],
    ids=["FuzzyCMeans", "SCAPC", "IMLCU"],
)
def test_an_interrupt_is_never_turned_into_another_error(model, data):
    def interrupt(_, frame):
        if frame.f_globals.get("__name__", "").startswith(("mlssl_lib.", "numba.core.serialize")):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    model.fit(*data)  # compiles
    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        for delay in np.linspace(0.001, 0.02, 100):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay, 0.001)
                for _ in range(1000):
                    model.fit(*data)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def test_an_error_in_another_thread_reaches_the_caller():
    def job(start, stop):
        if start:
            raise MemoryError
        return stop

    with row_threads(10_000, 2) as over_rows:
        with pytest.raises(MemoryError):
            over_rows(job)
        assert over_rows(lambda *rows: rows) == [(0, 5000), (5000, 10_000)]
