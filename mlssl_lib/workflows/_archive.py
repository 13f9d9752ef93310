"""The file in which a model is saved, whether it tags or clusters.

It is a skops archive of NumPy arrays, with one more member, `mlssl.json`. That holds the format
version, the encoding, and each step as a name from a fixed list, with its stated fields. It names
no Python class, so loading runs no code, and moving or renaming code does not strand old files. It
also holds the answers for a few probe rows. They are recomputed on loading, so a release that
changes what a step's numbers mean can never answer differently in silence: it must convert the old
version.
"""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from mlssl_lib import __version__, registry
from mlssl_lib._utils.files import File, atomic_path
from mlssl_lib.features import Views
from mlssl_lib.readers import check_size, first_bytes, refusing

#: `_upgrade` says what each version changed.
FORMAT_VERSION = 5

_HEADER = "mlssl.json"

#: The library's steps, and those of this package.
STEPS = registry.STEPS | {
    "tagger": registry.Step(
        ".workflows._tagging.tagger:Tagger",
        "names steps calibration familiar sharpness row_calibration",
    ),
    "familiar": registry.Step(
        ".workflows._tagging.novelty:Familiar", "centres unlabeled limit spread"
    ),
    "clusterer": registry.Step(
        ".workflows._clusters.clusterer:Clusterer",
        "names marks raw clusterer=method regrouping outline new_words",
    ),
    "regrouping": registry.Step(".workflows._clusters.naming:Regrouping", "splits target"),
    "outline": registry.Step(".workflows._clusters.outline:Outline", "centres reach"),
}

#: These estimators take no matrix, so they have no `n_features_in_`.
_OF_TEXT = ("views", "concealed views", "flatten", "view ridge")


@contextmanager
def opened(path: Path) -> Iterator[tuple[dict[str, Any], bytes]]:
    """Yield a model's header and its bytes. Whatever fails meanwhile is blamed on the file."""
    first_bytes(path)
    damaged = "this is not a model from `mlssl classify --save` or `cluster --save`, or is damaged"
    with refusing(path, damaged):
        content = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(path, "bytes", sum(member.file_size for member in archive.infolist()))
            header = json.loads(archive.read(_HEADER))
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise ValueError(
                f"{path}: this model has format version {version}, and this mlssl reads up to "
                f"{FORMAT_VERSION}. Upgrade mlssl."
            )
        yield header, content


@dataclass
class Archive:
    """Turns values into JSON and `arrays`, and back. Only the types in `STEPS` can be asked for."""

    arrays: list[Any] = field(default_factory=list)
    holds_rows: bool = False  # whether a step that was packed is its training rows

    def write(self, path: File, header: dict[str, Any]) -> None:
        import skops.io

        header = {"format_version": FORMAT_VERSION, "written_by": f"mlssl {__version__}"} | header
        with atomic_path(path) as scratch:
            scratch.write_bytes(skops.io.dumps(self.arrays, compression=zipfile.ZIP_DEFLATED))
            with zipfile.ZipFile(scratch, "a", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(_HEADER, json.dumps(header))

    def read(self, content: bytes) -> "Archive":
        import skops.io

        self.arrays = skops.io.loads(content, trusted=[])
        return self

    def _attributes(self, kind: str) -> dict[str, str]:
        """Map each field of a step to the attribute that holds it."""
        takes_matrix = issubclass(STEPS[kind].cls, BaseEstimator) and kind not in _OF_TEXT
        entries = ["n_features_in_"] * takes_matrix + STEPS[kind].fields.split()
        return {entry.split("=")[0]: entry.split("=")[-1] for entry in entries}

    def pack_step(self, step: Any) -> tuple[str, dict[str, Any]]:
        (kind,) = (name for name, entry in STEPS.items() if entry.describes(step))
        self.holds_rows |= STEPS[kind].holds_rows
        return kind, {f: self.pack(getattr(step, a)) for f, a in self._attributes(kind).items()}

    def unpack_step(self, kind: str, stored: dict[str, Any]) -> Any:
        cls = STEPS[kind].cls
        step: Any = cls() if issubclass(cls, BaseEstimator) else object.__new__(cls)
        for name, attribute in self._attributes(kind).items():
            setattr(step, attribute, self.unpack(stored[name]))
        return step

    def pack(self, value: Any) -> Any:
        """Return a value as JSON holds it, moving its arrays to `arrays`."""
        if any(entry.describes(value) for entry in STEPS.values()):
            return {"step": self.pack_step(value)}
        if isinstance(value, Views):
            return {"views": self.pack(value.blocks)}
        if isinstance(value, dict):
            return {"dict": {key: self.pack(part) for key, part in value.items()}}
        if isinstance(value, tuple):
            return {"tuple": [*map(self.pack, value)]}
        if sparse.issparse(value):
            rows = sparse.csr_array(value)
            parts = [*map(self.pack, (rows.data, rows.indices, rows.indptr))]
            return {"sparse": parts, "shape": [int(size) for size in rows.shape]}
        if isinstance(value, np.ndarray):
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        return value.item() if isinstance(value, np.generic) else value

    def unpack(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if "step" in value:
            return self.unpack_step(*value["step"])
        if "views" in value:
            return Views(self.unpack(value["views"]))
        if "dict" in value:
            return {key: self.unpack(part) for key, part in value["dict"].items()}
        if "tuple" in value:
            return tuple(map(self.unpack, value["tuple"]))
        if "sparse" in value:
            parts = tuple(map(self.unpack, value["sparse"]))
            rows = sparse.csr_array(parts, shape=tuple(value["shape"]))
            rows.check_format(full_check=True)
            return rows
        array = self.arrays[value["array"]]
        if type(array) is not np.ndarray or array.dtype.kind not in "biuf":
            raise TypeError("A model holds only arrays of numbers.")
        return array
