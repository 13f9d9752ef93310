"""The sets of texts: NLU++'s JSON files, SIB-200's TSV, or CSV files of a text and its tags."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer

from mlssl_lib._utils.files import File
from mlssl_lib.datasets._records import TextSet
from mlssl_lib.labels import Labels
from mlssl_lib.readers import is_prose, joined_text, read_dataset


def text_set(paths: list[Path]) -> TextSet:
    """Join the files, each of which is a fold. An ontology.json describes the tags."""
    rows, described = [], {}
    for fold, path in enumerate(paths):
        if path.suffix == ".csv":
            table = pd.read_csv(path, dtype=str, keep_default_na=False).to_numpy()
            rows += [(text, tags.split(";"), fold) for text, tags in table[:, :2]]
        elif path.suffix == ".tsv":
            table = pd.read_csv(path, sep="\t")
            rows += [(text, [tag], fold) for text, tag in table[["text", "category"]].to_numpy()]
        elif path.name == "ontology.json":
            described = json.loads(path.read_bytes())["intents"]
        else:
            rows += [(m["text"], m.get("intents", []), fold) for m in json.loads(path.read_bytes())]
    texts, tags, folds = zip(*rows, strict=True)
    coder = MultiLabelBinarizer()
    Y = coder.fit_transform([set(own) - {"", "-"} for own in tags])
    names = coder.classes_.tolist()
    descriptions = {name: described[name]["description"] for name in names if name in described}
    return TextSet(np.array(texts, dtype=object), Y, names, np.array(folds), descriptions)


def own_texts(file: File, labels: Any) -> TextSet:
    """Return the labeled rows of a user's file, with its columns of free text joined."""
    data = read_dataset(os.path.expanduser(file), labels)
    columns = [j for j, cells in data.categories.items() if is_prose(cells, len(data.Y))]
    if not columns:
        raise ValueError(f"{file}: no column holds free text.")
    known = Labels.of(data.Y).labeled
    texts = joined_text(data, columns)[known]
    return TextSet(texts, data.Y[known], data.label_names, np.zeros(len(texts), dtype=int), {})
