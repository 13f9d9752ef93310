"""How a benchmark times things, and the rows in which it reports them."""

import time
import tracemalloc

import numpy as np


def seconds(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def in_turn(calls, turns):
    """Time each call, `turns` times round, so that a slow spell of the machine falls on all."""
    return np.transpose([[seconds(call) for call in calls] for _ in range(turns)])


def peak_bytes(call, *arguments, **options):
    """The most that Python and NumPy had allocated at once during a call."""
    tracemalloc.start()
    call(*arguments, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def row(benchmark, case, value, unit, target=None):
    found = {"benchmark": benchmark, "case": case, "value": float(value), "unit": unit}
    return found | ({"target": target} if target else {})


def ratio(benchmark, case, timings, reference, unit, target=None):
    """Compare two lists of timings turn by turn, and report the median and the range."""
    ratios = reference / timings if unit == "times faster" else timings / reference
    return row(benchmark, case, np.median(ratios), unit, target) | {
        "least": ratios.min(),
        "most": ratios.max(),
        "seconds": np.median(timings),
        "reference_seconds": np.median(reference),
    }
