"""The drawings that the playgrounds open with. Most are the chapters' own toys.

A drawing has the form that book/_static/playground/drawing.js describes.
"""

from typing import Any

import numpy as np

from mlssl_lib.datasets.toys import ring, two_bands
from mlssl_lib.labels import Labels

Preset = dict[str, Any]

#: A point lies within this of the middle of the board.
EDGE = np.array([3.55, 2.65])
MAX_CLUSTERS = 20


def _placed(X: Any) -> list[list[float]]:
    return np.clip(X, -EDGE, EDGE).round(2).tolist()


def _preset(name: str, note: str, **drawing: Any) -> Preset:
    return {
        "name": name,
        "note": note,
        "drawing": {"version": 1, "pairs": [], "init": []} | drawing,
    }


def _tags(
    name: str, note: str, X: np.ndarray, Y: np.ndarray, step: int | None = None, **settings: Any
) -> Preset:
    bits = np.where(Labels.of(Y).labeled, Y @ 2 ** np.arange(Y.shape[1]), -1).tolist()
    points = [[*x, labels] for x, labels in zip(_placed(X), bits, strict=True)]
    settings = {"q": Y.shape[1], "C1": 20, "C2": 0.1, "balance": True, "view": 0} | settings
    return _preset(name, note, kind="tags", points=points, settings=settings, step=step)


def _clouds(distance: float) -> tuple[np.ndarray, np.ndarray]:
    """The two long clouds of notebooks/s3vm."""
    y = np.resize([1, -1], 154)
    X = np.random.default_rng([0, 5]).normal(size=(154, 2)) * [1.1, 0.3]
    Y = np.where(np.arange(154)[:, None] < 4, np.c_[y > 0, y < 0], -1)
    return X + np.outer(y, [0, distance / 2]), Y


def tag_presets() -> list[Preset]:
    bands, twelve = two_bands()[:2], ring(labeled=12, spread=0.4)
    return [
        _tags(
            "a gap",
            "Four labeled rows suggest a slanted line. The unlabeled rows turn it into the gap "
            "between the clouds.",
            *_clouds(1.5),
            q=1,
            C1=0.5,
        ),
        _tags(
            "no gap",
            "A failure. Circles belong above and squares below, but the clouds have merged, so "
            "the cheapest line cuts across both.",
            *_clouds(0.6),
            q=1,
            C1=0.5,
        ),
        _tags(
            "a misranked row",
            "A model scores each row for A, B and C. One row with B sits among those with A, and "
            "no straight lines can rank its labels rightly.",
            np.r_[twelve[0][:12], [[0.5, 1.5]]],
            np.r_[twelve[1][:12], [[0, 1, 0]]],
            C1=1,
        ),
        _tags(
            "ranking",
            "Twelve labeled rows and no others: the rank-SVM. Slack is cheap, so the zone between "
            "A and B is wide, and rows inside it pay.",
            twelve[0][:12],
            twelve[1][:12],
            C1=0.05,
            balance=False,
            view=1,
        ),
        _tags(
            "two bands",
            "Two labels, four labeled rows. The symmetric hinge lays both margin zones in the "
            "gap, where the labeled rows alone would not.",
            *bands,
        ),
        _tags(
            "no balance",
            "A failure. Without class balance the biases are free to rise, until every row has "
            "every label and no unlabeled row pays.",
            *bands,
            balance=False,
        ),
        _tags(
            "a skewed sample",
            "A failure. Three of the four labeled rows are A, so balance asks for more A than "
            "there is, and keeps the line out of the gap.",
            *two_bands(labeled=(3, 1))[:2],
            C2=0.05,
        ),
        _tags(
            "round by round",
            "CCCP starts from the rank-SVM, whose slanted line gets many pseudo-labels wrong. "
            "Each round trains on them, and then revises them.",
            *bands,
            step=0,
        ),
        _tags(
            "stuck",
            "A failure. Unlabeled rows weigh so much that few can afford to cross. CCCP narrows "
            "the zone around its first guess, and stops.",
            *bands,
            C2=3,
        ),
        _tags(
            "three labels",
            "Six clouds, with the labels A, AB, B, BC, C and CA, and one labeled row in each. "
            "Each label's boundary finds a gap.",
            *ring()[:2],
        ),
    ]


def _graph(
    name: str, note: str, X: np.ndarray, labels: Any, step: int | None = None, **settings: Any
) -> Preset:
    """`labels` has the place of one labeled row for each class. They follow the rows of `X`."""
    points = [[*x, -1] for x in _placed(X)] + [[*x, 2**v] for v, x in enumerate(labels)]
    settings = {"method": "Laplace", "k": 10} | settings
    return _preset(name, note, kind="graph", points=points, settings=settings, step=step)


def _discs(*discs: tuple[float, float, float, int]) -> np.ndarray:
    """Fill each disc, given as (x, y, radius, rows), evenly but for a little noise."""
    rng, parts = np.random.default_rng(0), []
    for x, y, radius, n in discs:
        turn, out = 2.4 * np.arange(n), radius * np.sqrt((np.arange(n) + 0.5) / n)
        parts.append(np.c_[x + out * np.cos(turn), y + out * np.sin(turn)])
    rows = np.vstack(parts)
    return rows + rng.normal(0, 0.05, rows.shape)


def graph_presets() -> list[Preset]:
    turn = np.linspace(0, np.pi, 80)
    arc = np.c_[2 * np.cos(turn) - 1, 2 * np.sin(turn) - 0.45]
    moons = np.r_[arc, -arc] + np.random.default_rng(0).normal(0, 0.1, (160, 2))
    return [
        _graph(
            "two clouds",
            "No edge joins the clouds, so each takes the class of its one label. Sweep unlabeled "
            "rows across the gap to build a bridge.",
            _discs((-2, 0, 1.2, 70), (2, 0, 1.2, 70)),
            [[-2.3, 0.9], [2.1, -0.2]],
        ),
        _graph(
            "two moons",
            "Each label lies at the tip of its moon, and nearer to much of the other. Press Play, "
            "and watch it go the long way round.",
            moons,
            [[1.0, -0.4], [-1.0, 0.4]],
            step=4,
        ),
        _graph(
            "gone flat",
            "A failure. A's label is on the outskirts, where few walks find it, so B wins in both "
            "clouds. Switch the method to Poisson.",
            _discs((-1.35, 0, 1.3, 90), (1.35, 0, 1.3, 90)),
            [[-3.2, 1.3], [1.0, 0.1]],
            k=20,
        ),
        _graph(
            "unequal clouds",
            "A failure. Poisson learning leans towards classes of equal size, so the small "
            "one takes part of the large. Switch the method to Laplace.",
            _discs((-1.1, 0, 2, 170), (1.85, 0, 0.7, 22)),
            [[-1.2, 0.1], [1.9, 0.1]],
            method="Poisson",
        ),
        _graph(
            "an island",
            "A failure. The top cloud has no label and no edge to one, so the graph says nothing "
            "of it. Label it, or bridge it to a neighbour.",
            _discs((-2, -1, 1, 50), (2, -1, 1, 50), (0, 1.5, 0.8, 35)),
            [[-2.1, -1.1], [2.1, -0.9]],
        ),
    ]


def _clusters(
    name: str,
    note: str,
    X: np.ndarray,
    pairs: Any = ((), ()),
    start: Any = (),
    step: int | None = None,
    **settings: Any,
) -> Preset:
    """The methods ignore scale and origin, so `X` and `start` are made to fit the board."""
    from sklearn.cluster import kmeans_plusplus

    seen = np.vstack([X, *start])
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
    scale = np.min((EDGE - 0.2) / (seen.max(axis=0) - middle))
    init = np.vstack([*start, kmeans_plusplus(X, MAX_CLUSTERS, random_state=0)[0]])[:MAX_CLUSTERS]
    listed = [[int(min(p)), int(max(p)), 1 - kind] for kind in (0, 1) for p in pairs[kind]]
    usual = {"K": MAX_CLUSTERS, "alpha": 2, "compete": False, "eta0": 1.7, "clip": False}
    points, centres = (_placed((rows - middle) * scale) for rows in (X, init))
    drawing = {"points": points, "pairs": listed, "init": centres, "settings": usual | settings}
    return _preset(name, note, kind="clusters", step=step, **drawing)


def _nearest(X: np.ndarray, *places: Any) -> list[int]:
    return [int(np.square(X - place).sum(axis=1).argmin()) for place in places]


def cluster_presets() -> list[Preset]:
    # These take seconds to import, and a page of tags has no use for them.
    from sklearn.datasets import make_blobs

    from mlssl_lib.clustering import draw_pairs
    from mlssl_lib.plotting.clustering import lattice_blobs

    touching, three = lattice_blobs(3, 0, spacing=3.8)
    corners = [[0, 0], [4.4, 0], [0, 4], [4.4, 4]]
    four, group = make_blobs(100, centers=corners, cluster_std=0.7, random_state=0)
    uneven, _ = make_blobs([100, 100, 7], centers=[[0, 0], [7, 0], [3.5, 7]], random_state=0)
    apart, _ = make_blobs(100, centers=[[0, 0], [5, 0]], random_state=0)
    wrong: Any = ([_nearest(apart, [-0.8, 0.8], [5.5, 1.2])], [])
    return [
        _clusters(
            "a poor start",
            "Three centres start in one corner. They jump together towards the middle, and only "
            "then part. Points between the groups stay pale.",
            touching,
            start=[[-2.0, -2.0], [-1.5, -2.2], [-2.2, -1.0]],
            step=0,
            method="FCM",
            K=3,
        ),
        _clusters(
            "twenty compete",
            "Twenty centres start on five groups. Large clusters take membership from small "
            "ones, which fade and are discarded, until each group has one.",
            lattice_blobs(5, 0)[0][:200],
            step=0,
            method="CA",
        ),
        _clusters(
            "a small group",
            "A failure. The group at the top is distinct, but holds less than 5% of the rows, so "
            "its cluster is discarded.",
            uneven,
            method="CA",
        ),
        _clusters(
            "one cloud",
            "A failure. There are no groups, but the competition cannot say so: it cuts the "
            "cloud into pieces.",
            np.random.default_rng(0).normal(size=(150, 2)),
            method="CA",
        ),
        _clusters(
            "pairs turn the split",
            "From this start, plain FCM splits left from right. Twelve pairs ask for top and "
            "bottom instead, and AFCC turns the whole split.",
            four,
            draw_pairs(group // 2, 12, random_state=0),
            start=[[1.3, 0.2], [3.1, 3.8]],
            method="AFCC",
            K=2,
        ),
        _clusters(
            "one wrong pair",
            "A failure. AFCC gives its only pair the weight of all the rows. It obeys, and the "
            "raw memberships land far outside [0, 1].",
            apart,
            wrong,
            method="AFCC",
            K=2,
        ),
        _clusters(
            "never settles",
            "A failure. The clipped update moves all rows at once, so the two linked rows swap "
            "clusters for ever. Step back and forth to see it.",
            apart,
            wrong,
            method="AFCC",
            K=2,
            clip=True,
        ),
        _clusters(
            "a gentle push",
            "SCAPC weighs a pair like a row. The must-link between the groups' edges moves an "
            "uncertain row. The one between their cores is overruled.",
            apart,
            ([*wrong[0], _nearest(apart, [2.4, -1.3], [4.2, -1.3])], []),
            method="SCAPC",
            K=2,
        ),
        _clusters(
            "many pairs",
            "A failure. Each of SCAPC's pairs pushes as hard as ever, so with many of them the "
            "raw memberships overshoot more than AFCC's.",
            touching[:60],
            draw_pairs(three[:60], 90, random_state=0),
            method="SCAPC",
            K=3,
        ),
        _clusters(
            "pairs and competition",
            "The whole of SCAPC. Twenty clusters compete on three touching groups, while the "
            "pairs say which rows belong together.",
            touching,
            draw_pairs(three, 20, random_state=0),
            method="SCAPC",
            compete=True,
        ),
    ]
