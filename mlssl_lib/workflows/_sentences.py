"""What --encoder means: which encoders to fit with, and whether a saved model's is here."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
from sklearn.base import TransformerMixin

from mlssl_lib._utils.files import File
from mlssl_lib._utils.wording import listed
from mlssl_lib.features import (
    ENGLISH,
    MULTILINGUAL,
    EncoderUnavailableError,
    SentenceEncoder,
    is_english,
    is_mixed,
)
from mlssl_lib.pictures import ImageEncoder
from mlssl_lib.registry import ENCODERS
from mlssl_lib.workflows._columns import Columns
from mlssl_lib.workflows._pictures import with_vectors
from mlssl_lib.workflows._source import Source

#: A name on the hub, a folder, "none", a transformer of texts, or None for the default.
EncoderChoice: TypeAlias = File | TransformerMixin | None


@dataclass(eq=False)
class Sentences:
    """The encoders that a user chose. That of text is loaded only once some is to be read."""

    choice: EncoderChoice
    progress: bool
    _texts: Sequence[str] | np.ndarray = ("the",)  # their language chooses the default
    _lacking: str = ""  # why the default is not in use

    def meet(self, source: Source, columns: Columns) -> tuple[Source, Columns]:
        """Take note of a file's text, and encode its pictures.

        `choice` is for the text, unless there is none or it is an `ImageEncoder`.
        """
        has_text = bool(columns.names("text"))
        self._texts = columns.texts(source.data) if has_text else ()
        if not (names := columns.names("picture")):
            return source, columns
        if _is_none(self.choice):
            if columns.names("feature") == names:
                raise ValueError(f"{source.table.path}: pictures need an encoder. Omit --encoder.")
            source.data.notes.append(f"Only copied, as there is no encoder: {listed(names)}.")
            return source, columns.keeping(set(columns.names("feature")) - set(names))
        if isinstance(self.choice, ImageEncoder):
            encoder, self.choice = self.choice, None
        elif isinstance(self.choice, str | os.PathLike) and not has_text:
            encoder = ImageEncoder(self.choice, verbose=self.progress)
        else:
            encoder = ImageEncoder(verbose=self.progress)
        data = with_vectors(source.data, source.table, names, encoder.fit())
        about = {**(name_of(encoder) or {}), "width": data.vectors[names[0]].shape[1]}
        return replace(source, data=data), replace(columns, picture_encoder=about)

    @cached_property
    def encoder(self) -> TransformerMixin | None:
        if not len(self._texts) or _is_none(self.choice):
            return None
        if hasattr(self.choice, "transform"):
            return self.choice
        if self.choice is not None:
            return SentenceEncoder(self.choice, verbose=self.progress).fit()
        for model in [ENGLISH] if self._is_english else [MULTILINGUAL, ENGLISH]:
            try:
                return SentenceEncoder(model, verbose=self.progress).fit()
            except EncoderUnavailableError as error:
                self._lacking = self._lacking or str(error)
        return None

    @cached_property
    def _is_english(self) -> bool:
        return is_english(self._texts)

    @property
    def are_mixed(self) -> bool:
        """Whether the texts are in several languages, which the encoder is taken to know."""
        return bool(self.encoder and not self._lacking and not self._is_english) and is_mixed(
            self._texts
        )

    def notes(self, columns: Columns) -> list[str]:
        """Say how the text and the pictures are read."""
        notes = [self._note(columns.names("text"))] if columns.names("text") else []
        if columns.picture_encoder and (names := columns.names("picture")):
            model = _short(columns.picture_encoder["model"])
            notes.append(f"Read the pictures in {listed(names)} by the encoder {model}.")
        return notes

    def _note(self, columns: list[str]) -> str:
        said = f"Read the text in {listed(columns)} by its words and characters"
        if self.encoder:
            said += f", and by the encoder {_short(getattr(self.encoder, 'model', self.encoder))}"
            if self.choice is not None or self._is_english:
                return f"{said}."
            if not self._lacking:
                return f"{said}, as it is not all English (see --encoder)."
            return (
                f"Warning: {said}, which knows only English. This text needs more. {self._lacking}"
            )
        if self.choice is not None:
            return f"{said} alone."
        return (
            f"{said} alone. The sentence encoder does better, but is not here: run this once "
            "online, without MLSSL_OFFLINE, or give --encoder DIR."
        )


def _is_none(choice: EncoderChoice) -> bool:
    return choice is not None and str(choice).lower() == "none"


def _short(model: object) -> str:
    return Path(str(model)).name if Path(str(model)).is_absolute() else str(model)


def describe_encoders(columns: Columns, sentences: TransformerMixin | None) -> str:
    """Say in a paper's words what read the text and the pictures."""

    def named(model: object, revision: str | None, checksum: str | None) -> str:
        which = f"revision {revision}" if revision else checksum and f"checksum {checksum}"
        return f"the encoder {_short(model)}" + (f" ({which})" if which else "")

    said = []
    if columns.names("text"):
        facts = (getattr(sentences, name, None) for name in ("revision_", "checksum_"))
        encoder = sentences and f", and by {named(getattr(sentences, 'model', sentences), *facts)}"
        said.append(f"Text was represented by word and character n-grams{encoder or ''}.")
    if (own := columns.picture_encoder) and columns.names("picture"):
        encoder = named(own["model"], own["revision"], own["checksum"])
        said.append(f"Pictures were represented by {encoder}.")
    return " ".join(said)


def name_of(sentences: TransformerMixin | None) -> dict[str, str | None] | None:
    """Return what a file says of an encoder."""
    if sentences is None:
        return None
    kind = next((kind for kind, step in ENCODERS.items() if step.describes(sentences)), None)
    if kind is None:
        raise ValueError("A model can be saved only if its encoder is a SentenceEncoder.")
    model = sentences.model if sentences.fit().revision_ else Path(sentences.model).resolve()
    return {
        "kind": kind,
        "model": str(model),
        "revision": sentences.revision_,
        "checksum": sentences.checksum_,
    }


def same_encoder(
    path: Path, saved: dict[str, str] | None, choice: EncoderChoice, progress: bool
) -> TransformerMixin | None:
    """Return the encoder that a file names, or its copy at `choice`."""
    none = _is_none(choice)
    if saved is None:
        if choice is None or none:
            return None
        raise ValueError(f"{path}: this model was fitted with no encoder. Omit --encoder.")
    own = saved["model"] + (f" at revision {saved['revision']}" if saved["revision"] else "")
    needs = f"{path}: this model was fitted with the encoder {own}"
    if none:
        raise ValueError(f"{needs}, and cannot do without it.")
    cls = ENCODERS[saved["kind"]].cls
    if not isinstance(choice, cls):
        name = saved["model"] if choice is None else getattr(choice, "model", choice)
        revision = saved["revision"] if name == saved["model"] else None
        choice = cls(name, revision, verbose=progress)
    try:
        choice.fit()
    except ValueError as error:
        raise ValueError(f"{needs}. {error} If you have a copy, give --encoder DIR.") from None
    # One commit has other files for PyTorch than for ONNX Runtime, and the same vectors.
    same_commit = saved["revision"] and choice.revision_ == saved["revision"]
    if choice.checksum_ != saved["checksum"] and not same_commit:
        raise ValueError(f"{needs}, and the files of {choice.model} are not that encoder's.")
    return choice
