"""The studies that `mlssl reproduce` runs, in order."""

from mlssl_lib.experiments._study import Study
from mlssl_lib.experiments.studies.ablation import ABLATION
from mlssl_lib.experiments.studies.asking import ASKING
from mlssl_lib.experiments.studies.clustering import CLUSTERING, QUESTIONS
from mlssl_lib.experiments.studies.counting import COUNTING
from mlssl_lib.experiments.studies.few_labels import FEW_LABELS
from mlssl_lib.experiments.studies.imperfect import IMPERFECT
from mlssl_lib.experiments.studies.multilabel import COMPARISON, SPLITS, STATISTICS
from mlssl_lib.experiments.studies.multilabel_probes import PARTS, TIMING, WEIGHTS
from mlssl_lib.experiments.studies.penalties import PENALTIES
from mlssl_lib.experiments.studies.segmentation import SEGMENTATION
from mlssl_lib.experiments.studies.text import TEXT
from mlssl_lib.experiments.studies.topics import TOPICS

STUDIES: list[Study] = [
    STATISTICS,
    SPLITS,
    COMPARISON,
    TIMING,
    WEIGHTS,
    PARTS,
    TEXT,
    ASKING,
    IMPERFECT,
    COUNTING,
    FEW_LABELS,
    CLUSTERING,
    QUESTIONS,
    PENALTIES,
    ABLATION,
    TOPICS,
    SEGMENTATION,
]
