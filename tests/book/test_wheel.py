"""Build the wheel from the source archive, install it apart, and use it outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from mlssl_book.book import Book
from mlssl_lib._utils.files import PACKAGE, SOURCES

pytestmark = pytest.mark.xdist_group("wheel")

EXTRAS = ("nbgrader", "jupyterlab", "playwright", "dask", "distributed", "skfuzzy", "hypothesis")
HIDDEN = (*EXTRAS, "pypdf", "ecos")
CLONE = (str(SOURCES), str(SOURCES / "book" / "tools"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", folder, SOURCES], check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def mlssl(wheel):
    """Runs the installed command.

    To stay offline, the dependencies are this environment's. Those of the extras are hidden, and so
    is ECOS, which many laptops must do without.
    """
    installed = wheel.parent / "installed"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", installed, wheel], check=True)
    # Every Python that the command starts runs this, the chapters' kernels included.
    (installed / "sitecustomize.py").write_text(
        "import sys\n"
        f"sys.modules.update(dict.fromkeys({HIDDEN!r}))\n"
        f"sys.path[:] = [path for path in sys.path if path not in {CLONE!r}]\n"
    )
    environment = os.environ | {"PYTHONPATH": str(installed), "MLSSL_DATA": ""}
    where = "from mlssl_lib._utils.files import SOURCES; print(SOURCES); import nbgrader"
    probe = subprocess.run(
        [sys.executable, "-c", where],
        env=environment,
        cwd=wheel.parent,
        capture_output=True,
        text=True,
    )
    assert str(installed) in probe.stdout and "ModuleNotFoundError" in probe.stderr

    def run(folder, *arguments):
        command = [installed / "bin" / "mlssl", *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True)

    return run


def test_the_wheel_holds_the_sources_and_no_solution(wheel):
    archive = zipfile.ZipFile(wheel)
    for name in (
        "_config.yml",
        "_toc.yml",
        "book/index.md",
        "notebooks/imlcu.ipynb",
        "data/datasets.toml",
    ):
        assert archive.read(f"mlssl_lib/_sources/{name}") == (SOURCES / name).read_bytes()
    assert archive.read("mlssl_book/course/form/form.html")
    assert not [name for name in archive.namelist() if re.search("/tools/|__pycache__", name)]
    notebooks = [name for name in archive.namelist() if name.endswith(".ipynb")]
    assert not [
        name for name in notebooks if re.search(rb"BEGIN (SOLUTION|HIDDEN)", archive.read(name))
    ]
    (metadata,) = [name for name in archive.namelist() if name.endswith("/METADATA")]
    assert "jupyter-book<2" in archive.read(metadata).decode()


def test_classify_and_cluster_work_from_the_wheel(mlssl, tmp_path):
    side = np.arange(60) % 2
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(60, 2)) + 12 * side[:, None], columns=["x", "y"]
    )
    table.to_csv(tmp_path / "points.csv", index=False)
    table["tags"] = pd.Series(np.where(side, "high", "low")[:20])
    table.to_csv(tmp_path / "tagged.csv", index=False)
    mlssl(tmp_path, "classify", "tagged.csv", "--labels", "tags", "--out", "tags.csv")
    mlssl(tmp_path, "cluster", "points.csv", "--out", "clusters.csv")
    tags, clusters = (
        pd.read_csv(tmp_path / "tags.csv"),
        pd.read_csv(tmp_path / "clusters.csv").cluster,
    )
    assert list(tags.score_high > tags.score_low) == list(side == 1)
    assert list(clusters != clusters[0]) == list(side == 1)


def lend_runs(site, package, cache):
    """Offer the wheel the checkout's runs of the chapters that need nothing that it may lack.

    It takes one only if it has the chapter, and every file that the run used, byte for byte.
    """
    for chapter in Book().chapters():
        run, text = site.parent / "work" / "chapters" / chapter.stem, chapter.read_text("utf-8")
        used = (run / "used.txt").read_text("utf-8")
        needs = rf"(import|from) ({'|'.join(HIDDEN)}|cvxpy)\b|solver=.{{1,2}}ecos"
        if chapter.stem == "tour" or re.search(needs, text) or os.environ["MLSSL_DATA"] in used:
            continue
        shutil.copytree(run, cache / run.name)
        used = used.replace(str(PACKAGE), str(package))
        used = used.replace(str(SOURCES / "data"), str(package / "_sources" / "data"))
        (cache / run.name / "used.txt").write_text(used, "utf-8")


def pages(folder):
    return {
        path.relative_to(folder) for path in folder.rglob("*.html") if ".work" not in path.parts
    }


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_the_wheel_builds_the_same_book_without_benchmark_files_or_ecos(
    whole, mlssl, wheel, site, tmp_path
):
    """Unless it is to be whole, the book is cut to a few pages, as a teacher may cut it."""
    package = wheel.parent / "installed/mlssl_lib"
    contents = yaml.safe_load((SOURCES / "_toc.yml").read_text())
    few = ["notebooks/imlcu", "book/api", "book/glossary", "book/references"]
    if not whole:
        contents["parts"] = [{"caption": "Few", "chapters": [{"file": name} for name in few]}]
    (package / "_sources/_toc.yml").write_text(yaml.safe_dump(contents))
    lend_runs(site, package, tmp_path / "site/.work/chapters")
    mlssl(tmp_path, "book", "--out", "site")
    assert [path.name for path in tmp_path.iterdir()] == ["site"]
    assert {Path(f"{name}.html") for name in few} < pages(tmp_path / "site") <= pages(site)
    if whole:
        assert pages(tmp_path / "site") == pages(site)
        chapter = "_sources/notebooks/imlcu.ipynb"
        assert (tmp_path / "site" / chapter).read_text() == (site / chapter).read_text()
