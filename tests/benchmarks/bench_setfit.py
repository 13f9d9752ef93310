"""SetFit on the first folds of NLU++ hotels, as a rival for the chapter on text.

SetFit is no dependency of ours. Install `setfit` in an environment of its own, made as
.ci/encoders makes one, and run `python -m tests.benchmarks.run bench_setfit` there. Anywhere else
the stored rows stand.
"""

import importlib
import tempfile
import time
import warnings
from importlib.util import find_spec

from mlssl_lib.datasets import load_text_set
from mlssl_lib.experiments.studies.text import micro_f1
from mlssl_lib.multilabel import LogisticPerLabel, threshold_for_count
from tests.benchmarks.measure import row

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FOLDS = range(3)


def _trained(texts, Y):
    """Fine-tune the encoder and fit a head for each tag, with SetFit's default settings."""
    setfit, datasets = map(importlib.import_module, ("setfit", "datasets"))
    model = setfit.SetFitModel.from_pretrained(MODEL, multi_target_strategy="one-vs-rest")
    examples = datasets.Dataset.from_dict({"text": texts, "label": Y.tolist()})
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        settings = setfit.TrainingArguments(output_dir=folder, save_strategy="no", report_to="none")
        setfit.Trainer(model, settings, train_dataset=examples).train()
    return model


def bench_setfit():
    if not find_spec("setfit"):
        return None
    data, rows = load_text_set("nlupp-hotels"), []
    for fold in FOLDS:
        labeled = data.fold == fold
        known = data.Y[labeled].any(axis=0)
        Y = data.Y[:, (~known).argsort(kind="stable")]  # a tag with no example counts as missed
        given, start = Y[labeled, : known.sum()], time.process_time()
        model = _trained(data.texts[labeled].tolist(), given)
        X = model.encode(data.texts.tolist()).astype(float)
        spent = time.process_time() - start
        heads = {
            "SetFit": model.model_head.predict_proba(X[~labeled]) - 0.5,
            "SetFit, our head": LogisticPerLabel()
            .fit(X[labeled], given)
            .decision_function(X[~labeled]),
        }
        for name, scores in heads.items():
            matched = threshold_for_count(scores, given.sum() / len(given))
            for case, threshold in (("own", 0), ("matched", matched)):
                f1 = micro_f1(Y[~labeled], scores > threshold)
                rows.append(row(name, f"fold {fold}, {case} threshold", f1, "micro-F1"))
        rows.append(row("SetFit's CPU time", f"fold {fold}", spent, "s"))
    return [found | {"setfit": importlib.import_module("setfit").__version__} for found in rows]
