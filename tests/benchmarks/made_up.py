"""Seeded data of any size."""

import numpy as np
from scipy import sparse
from sklearn.datasets import make_blobs

LABELS = 20
SHARE = 0.05


def documents(n_unlabeled, q=30, n_labeled=5000, d=50_000, length=50):
    """Made-up text. Each row has two topics, which choose a quarter of its words."""
    rng, n, band = np.random.default_rng(0), n_labeled + n_unlabeled, d // length
    topics, words = rng.integers(q, size=(n, 2)), np.empty((n, length), np.int32)
    for place in range(length):  # one word from each band of the vocabulary, so none repeats
        common = (band * rng.random(n) ** 2).astype(np.int32)
        topical = (common // 10 + topics[:, place % 2] * (band // q)) % band
        words[:, place] = place * band + np.where(rng.random(n) < 0.25, topical, common)
    starts = np.arange(0, n * length + 1, length, dtype=np.int32)
    X = sparse.csr_array((np.full(n * length, length**-0.5), words.ravel(), starts), shape=(n, d))
    Y = np.full((n, q), -1)
    Y[:n_labeled] = 0
    Y[np.arange(n_labeled)[:, None], topics[:n_labeled]] = 1
    return X, Y


def _topics(n):
    """Return two topics for each row, the label matrix with 5% of it shown, and a generator."""
    rng = np.random.default_rng(0)
    topics = rng.integers(LABELS, size=(n, 2))
    Y = np.eye(LABELS, dtype=int)[topics].max(axis=1)
    Y[round(SHARE * n) :] = -1
    return topics, Y, rng


def tagged_text(n, words=50_000, per_row=50):
    """Bags of words. A fifth of the words come from the row's topics, and the rest from none."""
    topics, Y, rng = _topics(n)
    ranks = (words ** rng.random((n, per_row))).astype(np.int32)  # Zipf's law
    shift = (1 + np.tile(topics, per_row // 2)) * 2000 * (rng.random((n, per_row)) < 0.2)
    columns = ((ranks + shift) % words).astype(np.int32).ravel()
    starts = np.arange(0, columns.size + 1, per_row, dtype=np.int32)
    X = sparse.csr_array((np.ones(columns.size), columns, starts), shape=(n, words))
    X.sum_duplicates()
    return X, Y


def tagged_table(n, columns=50):
    topics, Y, rng = _topics(n)
    centres = rng.normal(size=(LABELS, columns))
    return centres[topics].sum(axis=1) + 2 * rng.normal(size=(n, columns)), Y


def blobs(n):
    return make_blobs(n, 20, centers=8, cluster_std=6, random_state=0)


def text_in_groups(n, words=50_000):
    rng = np.random.default_rng(0)
    y = rng.integers(6, size=n)
    topical = 300 * y[:, None] + rng.integers(300, size=(n, 15))
    columns = np.hstack([topical, rng.integers(words, size=(n, 35))]).ravel()
    entries = np.ones(len(columns)), (np.repeat(np.arange(n), 50), columns)
    return sparse.csr_array(entries, shape=(n, words)), y
