"""Run the benchmarks and write data/results/benchmarks.json. This is `make bench`.

A benchmark is a function `bench_*` in a module `bench_*` here. It returns rows made by
`measure.row` and `measure.ratio`. Give names to rerun only those, as in `bench_ecos`. If that is
on another machine than the rest, their rows name it.
"""

import importlib
import json
import operator
import os
import platform
import sys
import warnings
from importlib.metadata import version
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from mlssl_lib._utils.files import atomic_path
from mlssl_lib.experiments.benchmarks import RESULTS

PACKAGES = ("mlssl", "numpy", "scipy", "numba", "scikit-learn", "scikit-fuzzy", "cvxpy", "ecos")
TESTS = {">=": operator.ge, "<=": operator.le, "<": operator.lt, ">": operator.gt}


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.machine()
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{processor}, {os.cpu_count()} cores, {system}"


def main(wanted):
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # for child processes
    modules = [
        importlib.import_module(f"tests.benchmarks.{p.stem}")
        for p in sorted(Path(__file__).parent.glob("bench_*.py"))
    ]
    threadpool_limits(1)  # after the imports, which load the libraries that it limits
    warnings.filterwarnings("ignore", ".* had not settled", ConvergenceWarning)  # cut short by us
    found = [pair for own in modules for pair in vars(own).items() if pair[0].startswith("bench_")]
    if len(functions := dict(found)) < len(found):
        sys.exit("Two benchmarks have one name, so one would never run.")
    if unknown := set(wanted) - set(functions):
        sys.exit(f"No benchmark is called {min(unknown)}. There are: {', '.join(functions)}.")
    kept = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results = {name: rows for name, rows in kept.get("results", {}).items() if name in functions}
    usual = kept.get("machine", machine()) if wanted else machine()
    missed = 0
    for name in wanted or functions:
        if (rows := functions[name]()) is None:
            print(f"{name} lacks its data or the extra `encoders`, so its stored rows stand.")
            continue
        results[name] = rows
        for row in results[name]:
            if machine() != usual:
                row["machine"] = machine()
            verdict = ""
            if row.get("target"):
                sign, bound = row["target"].split()
                row["met"] = bool(TESTS[sign](row["value"], float(bound)))
                missed += not row["met"]
                verdict = f"  (target {row['target']}: {'met' if row['met'] else 'MISSED'})"
            row.update({key: float(f"{v:.4g}") for key, v in row.items() if isinstance(v, float)})
            print(
                f"{row['benchmark']}, {row['case']}: {row['value']} {row['unit']}{verdict}",
                flush=True,
            )
    versions = {package: version(package) for package in PACKAGES}
    content = {"format_version": 1, "machine": usual, "versions": versions, "results": results}
    with atomic_path(RESULTS) as scratch:
        scratch.write_text(json.dumps(content, indent=1) + "\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
