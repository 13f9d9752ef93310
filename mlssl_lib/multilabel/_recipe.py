"""The classifier that we recommend."""

from typing import Any

from sklearn.pipeline import Pipeline

from mlssl_lib.multilabel._ridge import EvidenceRidge
from mlssl_lib.multilabel._scaler import MixedScaler
from mlssl_lib.multilabel._smoother import NeighborSmoother


def recommended_classifier(random_state: Any = 0) -> Pipeline:
    """Return the recommended classifier for a few labeled rows among many unlabeled ones.

    It takes raw features, dense or sparse, needs no tuning, and scores rows that it has never
    seen. Its time grows in proportion to the rows. The recipe may improve from release to
    release; today it has three steps.

    - "scale" puts counts and measurements on one scale.
    - "smooth" is a `NeighborSmoother`, through which the unlabeled rows help.
    - "classify" is a kernel ridge regression. It chooses its own penalty, and a cut that gives
      new rows as many labels on average as the labeled rows have. It ignores the smoother's
      columns if the labels speak strongly against them.

    Only the last step looks at the labels. To follow a long fit, ``set_params(verbose=True)``.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Sets every random choice.

    Returns
    -------
    sklearn.pipeline.Pipeline
        Unfitted, with `fit`, `decision_function`, `predict` and `score` as on `IMLCU`. The
        scores rank labels and rows; they are not probabilities.
    """
    smoother = NeighborSmoother(random_state=random_state)
    ridge = EvidenceRidge(n_optional=2 * smoother.n_components, random_state=random_state)
    return Pipeline([("scale", MixedScaler()), ("smooth", smoother), ("classify", ridge)])
