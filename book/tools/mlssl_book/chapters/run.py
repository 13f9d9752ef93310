"""Run notebooks with papermill, in this environment, and only when their outputs could change."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
import yaml

from mlssl_book.book import Book, BuildError
from mlssl_lib._utils.files import PACKAGE, atomic_path
from mlssl_lib.chapter import STRICT

KERNEL = "mlssl-book"
#: The tag of a cell that holds a slide.
SLIDE = "slide"
_RUN_TAGS = {"parameters", "raises-exception", "skip-execution"}


def python(module: str, function: str) -> list[str]:
    """The command that calls a function in a new Python. It skips an import, as `mlssl` does."""
    skip = "import sys; sys.modules['rfc3987_syntax'] = None"
    return [sys.executable, "-c", f"{skip}; from {module} import {function}; {function}()"]


def digest(paths: Iterable[Path], *settings: object) -> str:
    """A fingerprint of the files at or under `paths`, the installed packages and `settings`."""
    files = sorted(
        (os.fsencode(file.relative_to(path.parent)), hashlib.sha256(file.read_bytes()).digest())
        for path in paths
        for file in (path.rglob("*") if path.is_dir() else [path])
        if file.is_file()
    )
    return hashlib.sha256(repr((_environment(), settings, files)).encode()).hexdigest()


@cache
def _environment() -> tuple[str, ...]:
    # Not sys.executable, which is `python` or `python3` by how the process was started.
    return (sys.prefix, sys.version, *sorted({f"{d.name} {d.version}" for d in distributions()}))


def read_notebook(path: Path, *, slides: bool = False) -> Any:
    """Read a notebook. The cells that hold its slides are left out, unless they are asked for."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a readable notebook: {error}") from None
    notebook.cells = [cell for cell in notebook.cells if slides or not is_slide(cell)]
    return notebook


def is_slide(cell: Any) -> bool:
    return SLIDE in cell.metadata.get("tags", [])


def execute(
    source: Path, work: Path, parameters: Mapping[str, Any], watched: Iterable[Path] = ()
) -> Path:
    """Run one notebook in the empty folder `work`, and return the path of the executed copy.

    The kernel is this interpreter, whatever the notebook's metadata or the user's kernel list
    says. The files under `watched` that it uses are listed in ``work / "used.txt"``.
    """
    work = work.resolve()
    kernel, startup = work / "kernels" / KERNEL, work / "ipython" / "profile_default" / "startup"
    for folder in (kernel, startup):
        folder.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": argv, "display_name": "Python 3", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    (startup / "watch.py").write_text(
        "__import__('mlssl_book.chapters._watch', fromlist=['watch'])"
        f".watch({str(work / 'used.txt')!r}, {[str(folder) for folder in watched]!r})",
        encoding="utf-8",
    )
    # Not JSON: papermill reads it as YAML, which takes 1e-05 for text and splits an emoji in two.
    (work / "parameters.yml").write_text(yaml.safe_dump(dict(parameters)), encoding="utf-8")
    environment = os.environ | {
        "JUPYTER_PATH": str(work),
        "IPYTHONDIR": str(work / "ipython"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MLSSL_STATIC_WIDGETS": "1",
        STRICT: "0" if parameters else "1",
        "MLSSL_OFFLINE": "1",
        "OPENBLAS_NUM_THREADS": "1",  # several notebooks run at once
        "OMP_NUM_THREADS": "1",
    }
    if data := os.environ.get("MLSSL_DATA"):
        environment["MLSSL_DATA"] = str(Path(data).resolve())

    executed = work / "executed.ipynb"
    command = [*python("papermill.cli", "papermill"), str(source.resolve()), executed.name]
    command += ["--kernel", KERNEL, "--language", "python", "--parameters_file", "parameters.yml"]
    command += ["--no-progress-bar", "--no-request-save-on-cell-execute", "--start-timeout", "300"]
    done = subprocess.run(
        command, cwd=work, env=environment, capture_output=True, stdin=subprocess.DEVNULL
    )
    if done.returncode:
        raise BuildError(_explain(source, executed, done.stderr.decode(errors="replace")))
    return executed


def _explain(source: Path, executed: Path, log: str) -> str:
    """Name the cell that failed, by its position in the source."""
    added = {"injected-parameters", "papermill-error-cell-tag"}
    try:
        cells = read_notebook(executed, slides=True).cells
    except (OSError, ValueError):  # papermill stopped before it had saved the copy
        cells = []
    cells = [cell for cell in cells if not added & set(cell.metadata.get("tags", []))]
    cause = "\n".join(log.strip().splitlines()[-1:])
    for number, cell in enumerate(cells, start=1):
        errors = [out for out in cell.get("outputs", []) if out.output_type == "error"]
        if errors or cell.metadata.get("papermill", {}).get("status") in ("failed", "running"):
            cause = f"{errors[0].ename}: {errors[0].evalue}" if errors else cause
            code = "\n".join(f"    {line}" for line in cell.source.splitlines()[:20])
            return f"{source.name} failed in cell {number}:\n{code}\n{cause}"
    return f"{source.name} could not be run: {cause}"


def run_chapters(
    book: Book, work: Path, parameters: Mapping[str, Any], jobs: int
) -> dict[Path, Path]:
    """Bring the executed copy of each chapter up to date, and return where each one is."""
    declared = {source: _declared(source) for source in book.chapters()}
    if unknown := set(parameters).difference(*declared.values()):
        raise ValueError(f"No chapter has a parameter called {min(unknown)!r}.")
    runs = [
        _Run(book, source, work / source.stem, {k: v for k, v in parameters.items() if k in names})
        for source, names in declared.items()
    ]
    stale = [run for run in runs if not run.is_current()]
    print(f"Notebooks: {len(stale)} to run, {len(runs) - len(stale)} unchanged.", flush=True)

    failures = []
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(run.execute): run for run in stale}
        for count, future in enumerate(as_completed(futures), start=1):
            try:
                outcome = f"{future.result():.0f} s"
            except BuildError as error:
                outcome = "FAILED"
                failures.append(str(error))
            print(f"[{count}/{len(stale)}] {futures[future].source.name} {outcome}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise BuildError("\n\n".join(failures))
    return {run.source: run.with_todays_text() for run in runs}


def _declared(source: Path) -> set[str]:
    """The names that the notebook's `parameters` cell assigns."""
    for cell in read_notebook(source).cells:
        if "parameters" in cell.metadata.get("tags", []):
            return set(re.findall(r"^(\w+)\s*[:=]", cell.source, flags=re.MULTILINE))
    return set()


class _Run:
    """One chapter's folder in the cache."""

    def __init__(self, book: Book, source: Path, work: Path, parameters: dict[str, Any]) -> None:
        self.source, self.work, self.parameters = source, work, parameters
        self.watched = [PACKAGE, book.root.resolve() / "data"]
        self.watched += [Path(data).resolve() for data in [os.environ.get("MLSSL_DATA")] if data]
        self.stamp = work / "fingerprint"
        self.notebook = read_notebook(source, slides=True)

    def is_current(self) -> bool:
        complete = self.stamp.is_file() and (self.work / "executed.ipynb").is_file()
        return complete and self.stamp.read_text() == self._fingerprint(self._inputs())

    def execute(self) -> float:
        started, inputs = time.time(), self._inputs()
        shutil.rmtree(self.work, ignore_errors=True)
        copy = self.work / "source" / self.source.name
        copy.parent.mkdir(parents=True)
        # From a copy, so that the outputs match the cells even if the source is saved meanwhile.
        nbformat.write(self.notebook, copy)
        execute(copy, self.work, self.parameters, self.watched)
        # A file that was saved during the run may have been read before the change.
        if not any(
            p.is_file() and started < p.stat().st_mtime <= time.time() for p in self._used()
        ):
            with atomic_path(self.stamp) as scratch:
                scratch.write_text(self._fingerprint(inputs))
        return time.time() - started

    def with_todays_text(self) -> Path:
        """Write the source with the outputs of its last run, and return the path of that."""
        executed = read_notebook(self.work / "executed.ipynb", slides=True)
        ran = [cell for cell in executed.cells if cell.cell_type == "code"]
        cells = []
        for cell in self.notebook.cells:
            cells.append(cell)
            if cell.cell_type == "code":
                done = ran.pop(0)
                cell.outputs, cell.execution_count = done.outputs, done.execution_count
                if ran and "injected-parameters" in ran[0].metadata.get("tags", []):
                    cells.append(ran.pop(0))
        executed.cells = cells
        with atomic_path(self.work / "current.ipynb") as scratch:
            nbformat.write(executed, scratch)
        return self.work / "current.ipynb"

    def _inputs(self) -> str:
        """The code, the parameters, and any files that the parameters name."""
        named = [
            Path(v) for v in self.parameters.values() if isinstance(v, str) and os.path.isabs(v)
        ]
        code = [
            (cell.source, sorted(_RUN_TAGS.intersection(cell.metadata.get("tags", []))))
            for cell in self.notebook.cells
            if cell.cell_type == "code"
        ]
        return digest(named, code, sorted(self.parameters.items()))

    def _fingerprint(self, inputs: str) -> str:
        return digest([Path(__file__), *self._used()], inputs)

    def _used(self) -> list[Path]:
        lines = set((self.work / "used.txt").read_bytes().splitlines())
        return sorted(Path(os.fsdecode(line)) for line in lines)
