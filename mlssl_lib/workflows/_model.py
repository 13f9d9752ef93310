"""A fitted classifier with its encoding, and the file in which it is saved.

The file is a skops archive of NumPy arrays, with one more member, `mlssl.json`. That holds the
format version, the encoding, and each step as a name from `STEPS` with its numbers. It names no
Python class, so loading runs no code, and moving a class does not strand old files. It also holds
the scores of a few probe rows. They are recomputed on loading, so a release that changes what a
step's numbers mean can never answer differently in silence: it must convert the old version.
"""

import io
import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlssl_lib import __version__, multilabel
from mlssl_lib._files import File, atomic_path
from mlssl_lib.datasets._limits import check_size, first_bytes, refusing
from mlssl_lib.multilabel._ridge import EvidenceRidge
from mlssl_lib.multilabel._scaler import MixedScaler
from mlssl_lib.workflows._encoding import Encoder

FORMAT_VERSION = 1

#: The values of --method other than "recommended".
METHODS: dict[str, Any] = {
    "imlcu": multilabel.IMLCU,
    "ranksvm": multilabel.RankSVM,
    "mlknn": multilabel.MLkNN,
    "ecc": multilabel.ECC,
    "tram": multilabel.TRAM,
    "smse": multilabel.SMSE,
    "logistic": multilabel.LogisticPerLabel,
}

#: The only types that a file can ask for, by the names that it uses. A name is never reused.
STEPS = METHODS | {
    "scale": MixedScaler,
    "smooth": multilabel.NeighborSmoother,
    "ridge": EvidenceRidge,
}

_HEADER = "mlssl.json"


def make_steps(method: str, seed: int) -> list[Any]:
    """Return the unfitted steps of a method. The first scales, and only the last sees labels."""
    if method == "recommended":
        return [step for _, step in multilabel.recommended_classifier(seed).steps]
    if method not in METHODS:
        raise ValueError(f"The method is recommended, {', '.join(METHODS)}; not {method!r}.")
    last = METHODS[method]()
    seeded = {"random_state": seed} if "random_state" in last.get_params() else {}
    return [MixedScaler(), last.set_params(**seeded)]


@dataclass(frozen=True, eq=False)
class Model:
    """All that is needed to label the rows of another file."""

    encoder: Encoder
    steps: list[Any]
    labels: list[str]
    columns: list[str]  # of the file that it learned from, in order
    label_columns: list[str]

    def answer(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores and the predicted labels of encoded rows."""
        for step in self.steps[:-1]:
            X = step.transform(X)
        return self.steps[-1].decision_function(X), self.steps[-1].predict(X)

    def save(self, path: File, probe: Any) -> None:
        """Write the model, with its scores for the encoded rows `probe`."""
        import skops.io

        arrays: list[np.ndarray] = []
        kinds = {kind: name for name, kind in STEPS.items()}
        header = {
            "format_version": FORMAT_VERSION,
            "written_by": f"mlssl {__version__}",
            "labels": self.labels,
            "columns": self.columns,
            "label_columns": self.label_columns,
            "encoder": asdict(self.encoder),
            "steps": [
                [kinds[type(step)], {key: _pack(v, arrays) for key, v in vars(step).items()}]
                for step in self.steps
            ],
            "probe": [_pack(probe, arrays), _pack(self.answer(probe)[0], arrays)],
        }
        with atomic_path(path) as scratch:
            scratch.write_bytes(skops.io.dumps(arrays, compression=zipfile.ZIP_DEFLATED))
            with zipfile.ZipFile(scratch, "a", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(_HEADER, json.dumps(header))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model of this or any earlier format version."""
        first_bytes(path)
        with refusing(path, "this is not a model from `mlssl classify --save`, or it is damaged"):
            return cls._read(path, path.read_bytes())

    @classmethod
    def _read(cls, path: Path, content: bytes) -> Self:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(path, "bytes", sum(member.file_size for member in archive.infolist()))
            header = json.loads(archive.read(_HEADER))
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise ValueError(
                f"{path}: this model has format version {version}, and this mlssl reads up to "
                f"{FORMAT_VERSION}. Upgrade mlssl."
            )
        import skops.io

        arrays = skops.io.loads(content, trusted=[])
        steps = [STEPS[kind]() for kind, _ in header["steps"]]
        for step, (_, state) in zip(steps, header["steps"], strict=True):
            vars(step).update({key: _unpack(value, arrays) for key, value in state.items()})
        names = (header[key] for key in ("labels", "columns", "label_columns"))
        model = cls(Encoder(**header["encoder"]), steps, *names)
        probe, scores = (_unpack(part, arrays) for part in header["probe"])
        same = np.allclose(model.answer(probe)[0], scores, rtol=1e-4, atol=1e-4)
        if not same or scores.shape[1] != len(model.labels):
            raise ValueError(
                f"{path}: this model no longer gives the scores that it was saved with. Fit it "
                f"again, or use {header['written_by']}."
            )
        return model


def _pack(value: Any, arrays: list[np.ndarray]) -> Any:
    """Return a value as JSON holds it, moving its arrays to `arrays`."""
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        parts = [_pack(part, arrays) for part in (rows.data, rows.indices, rows.indptr)]
        return {"sparse": parts, "shape": [int(size) for size in rows.shape]}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any, arrays: list[Any]) -> Any:
    if not isinstance(value, dict):
        return value
    if "sparse" in value:
        parts = tuple(_unpack(part, arrays) for part in value["sparse"])
        rows = sparse.csr_array(parts, shape=tuple(value["shape"]))
        rows.check_format(full_check=True)
        return rows
    array = arrays[value["array"]]
    if type(array) is not np.ndarray or array.dtype.kind not in "biuf":
        raise TypeError("A model holds only arrays of numbers.")
    return array
