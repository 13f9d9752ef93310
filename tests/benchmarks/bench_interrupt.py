"""How long a large fit can keep Ctrl-C waiting."""

import signal
import time
from functools import partial

import numpy as np

from mlssl_lib import clustering, multilabel
from tests.benchmarks.made_up import blobs, documents, tagged_table, tagged_text
from tests.benchmarks.measure import row


def longest_wait(fit):
    """Signal the process all through a fit, and return the longest time between two answers.

    Python answers this signal at the same moments as Ctrl-C: only between compiled calls.
    """
    answers = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: answers.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        fit()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return np.diff([*answers, time.perf_counter()]).max()


def time_to_stop(fit, delay):
    """Interrupt a fit, and return how long it took to end, with all its threads."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, delay)
    sent = time.perf_counter() + delay
    try:
        while True:
            fit()
    except KeyboardInterrupt:
        return time.perf_counter() - sent


def bench_interrupt():
    multilabel.IMLCU().fit(*documents(100, n_labeled=100))  # compiling is timed apart
    million, table, title = documents(1_000_000), blobs(1_000_000)[:1], "Longest wait for Ctrl-C"
    rows = []
    for name, model, data in [
        ("iMLCU", multilabel.IMLCU(), million),
        ("recommended_classifier", multilabel.recommended_classifier(), tagged_text(200_000)),
        ("ML-kNN", multilabel.MLkNN(), tagged_table(400_000)),
        ("ECC", multilabel.ECC(), tagged_table(100_000)),
        ("TRAM", multilabel.TRAM(), tagged_table(50_000)),
        ("SMSE", multilabel.SMSE(), tagged_table(20_000)),
        ("SCAPC", clustering.SCAPC(max_iter=30, random_state=0), table),
        ("PCKMeans", clustering.PCKMeans(8, n_init=1, max_iter=10, random_state=0), table),
        ("recommended_clusterer", clustering.recommended_clusterer(random_state=0), table),
    ]:
        wait = longest_wait(partial(model.fit, *data))
        rows.append(row(title, f"{name}, {data[0].shape[0]:,} rows", wait, "s", "<= 2"))
    threaded = partial(multilabel.IMLCU(n_jobs=2).fit, *million)
    wait = max(time_to_stop(threaded, delay) for delay in (0.3, 1, 2, 3, 4, 5))
    return [*rows, row(title, "iMLCU on two threads, worst of 6 tries", wait, "s", "<= 2")]
