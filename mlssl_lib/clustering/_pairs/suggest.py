"""Which pairs to ask about next."""

import itertools
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from mlssl_lib._utils.settings import whole
from mlssl_lib.clustering._pairs.lists import chains, check_pairs


def suggest_pairs(
    membership: ArrayLike,
    n_pairs: int = 10,
    *,
    must_link: Any = None,
    cannot_link: Any = None,
    first: Any = (),
) -> np.ndarray:
    """Suggest the pairs whose answers should improve a clustering most, the best first.

    Two in three join a row that is torn between clusters to a row that is sure of the likelier
    one, so that either answer settles the uncertain row. The third joins two rows of one cluster,
    to learn whether it should be split. Ask in small rounds, and refit between them.

    Parameters
    ----------
    membership : array-like of shape (n, K)
        The ``membership_`` of a fitted clusterer.
    n_pairs : int, default=10
        How many pairs to suggest. A tiny table may have fewer that are worth asking about.
    must_link, cannot_link : array-like of shape (m, 2), optional
        The pairs answered so far. Neither they nor those that follow from them are suggested.
    first : array-like of shape (m, 2), optional
        Pairs to suggest before any others, such as the recommended clusterer's ``questions_``.

    Returns
    -------
    ndarray of shape (n_pairs, 2)
        Row positions.
    """
    U = check_array(membership, input_name="membership")
    whole(0).check("n_pairs", n_pairs)
    pairs = check_pairs(must_link, cannot_link, len(U))
    chain = chains(pairs, len(U))
    settled = {frozenset(ends) for ends in chain[pairs.cannot_link].tolist()}
    suggested: list[tuple[int, int]] = []
    check_pairs(first, None, len(U))
    own = _questions(U, np.bincount(np.vstack(pairs).ravel(), minlength=len(U)))
    for i, partners in itertools.chain(((int(i), [int(j)]) for i, j in first), own):
        if len(suggested) == n_pairs:
            break
        for j in partners:
            if len(ends := frozenset((chain[i], chain[j]))) == 2 and ends not in settled:
                suggested.append((i, j))
                settled.add(ends)
                break
    return np.array(suggested, dtype=np.intp).reshape(-1, 2)


def _questions(U: np.ndarray, times_asked: np.ndarray) -> Iterator[tuple[int, Iterator[int]]]:
    """Yield rows to ask about, each with some partners in order of preference."""
    rng = np.random.default_rng(times_asked.sum())  # repeatable, yet new in each round
    labels, top = U.argmax(axis=1), np.sort(U, axis=1)[:, -2:]
    uncertainty = top[:, 0] / np.maximum(top[:, -1], 1e-300)
    surest = np.argsort(uncertainty, kind="stable")
    members = [surest[labels[surest] == k] for k in range(U.shape[1])]
    # The surer half, but not the very centre first: there SCAPC's product form has no hold.
    sure = [cycle(rows[: len(rows) // 2][::-1] if len(rows) > 1 else surest) for rows in members]
    anyone = [cycle(rng.permutation(rows)) for rows in members]
    probes = iter(rng.permutation(len(U)))
    uncertain = np.argsort(-uncertainty / 4.0 ** np.minimum(times_asked, 20), kind="stable")
    for turn, i in enumerate(uncertain):
        yield i, islice(sure[labels[i]], 20)
        if turn % 2:
            probe = next(probes)
            yield probe, islice(anyone[labels[probe]], 20)
