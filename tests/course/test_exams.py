"""The sample exams: code finds every number of every solution, by a solver where there is one.

A question's function yields its results in the order of the page. Any other number in the solution
must be given in the question, or be -1, 0, 1 or 2.
"""

import re
from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics

from mlssl_book.book import Book

NUMBER = re.compile(r"(?:(?<![\w)}|] )-)?\d+(?:\.\d+|/\d+)?")


def hinge(t):
    return np.maximum(0, 1 - np.asarray(t))


def least(cost, start, *at_least_zero):
    constraints = [{"type": "ineq", "fun": one} for one in at_least_zero]
    return optimize.minimize(cost, start, method="SLSQP", constraints=constraints, tol=1e-13).x


def memberships(d2, p, floor=-9):
    """Minimise a row's cost. The last membership is what the others leave."""

    def whole(free):
        return np.r_[free, 1 - free.sum()]

    def cost(free):
        return whole(free) ** 2 @ d2 + whole(free) @ p

    return whole(least(cost, np.zeros(len(d2) - 1), lambda free: whole(free) - floor))


def margin():
    x, y, free = np.array([-1, 3]), np.array([-1, 1]), np.arange(3)
    w, b = least(lambda v: v[0] ** 2, [1, 0], lambda v: y * (v[0] * x + v[1]) - 1)
    curve = (x @ y) ** 2 / 4
    yield from (w, b, w**2, curve, 1 / curve, 2 / curve - 1 / curve)
    soft = least(lambda v: v[0] ** 2 + hinge(v[0] * (x @ y) / 2) * 2 / 8, [0.0])[0]
    yield from (2 * soft / (x @ y), soft, 2 / 8 - curve / 64, soft**2)
    yield soft**2 + hinge(y * soft * (x - 1)).sum() / 8
    yield from w * free + b
    cost = 2**2 + hinge(abs(2 * free + 1)).sum()
    yield from (cost, (cost - w**2) / hinge(abs(w * free + b)).sum())
    assert not hinge(np.r_[y * (2 * x - 5), 5 - 2 * free]).any()
    yield from (5, np.mean(2 * free + 1))


def graph():
    def solve(v):
        return np.linalg.solve([[3, -1], [-1, 2 + v]], [2, v])

    yield from solve(0)
    v = optimize.brentq(lambda v: solve(v)[1] - 0.5, 0, 9)
    yield from (*solve(v)[::-1], v)
    x = np.array([-1, 3])
    mean = 2 * stats.norm.pdf(x, 1) / (stats.norm.pdf(x, 1) + stats.norm.pdf(x, -1)) - 1
    yield from (*mean, *(mean * x), (2 + mean @ x) / 3)


def ranking():
    f, y = np.array([1.2, 0.5, 0.2, -0.1, -0.8]), np.array([1, 0, 0, 1, 0])
    rank, charges = metrics.coverage_error([y], [f]), hinge(f[y == 1, None] - f[y == 0]).ravel()
    yield from (1 - y[f.argmax()], rank, rank - 1, charges.size, np.sum(charges >= 1))
    yield from (metrics.label_ranking_loss([y], [f]), 2 / rank)
    yield metrics.label_ranking_average_precision_score([y], [f])
    yield from (*charges, charges.sum(), charges.mean())


def downhill():
    grid = np.linspace(-2, 2, 4001)
    supervised = grid**2 + hinge(grid) / 2
    cost, start = supervised + hinge(abs(2 * grid)), supervised.argmin()
    yield from (grid[start], cost[start])
    for sign in (1, -1):
        bound = supervised + np.maximum(1, abs(2 * grid)) - 2 * sign * grid
        end = bound.argmin()
        yield from (grid[end], *np.diff(bound)[end - 1 : end + 1] * 1000, cost[end])


def claim():
    leads = np.array([4, 8, 6, 2, 10])
    mean, s2 = leads.mean(), leads.var(ddof=1)
    variance = s2 * (1 / 5 + 0.25 / 0.75)
    yield from (mean, s2, stats.ttest_1samp(leads, 0).statistic)
    assert mean / variance**0.5 < round(stats.t.ppf(0.975, 4), 2) == 2.78
    yield from (variance, mean / variance**0.5, mean / (s2 * 0.25 / 0.75) ** 0.5)
    p = stats.binomtest(7, 8).pvalue
    yield from (2**8, p * 2**7, p * 2**8, p)


def kernel():
    t, g, K = np.array([1, -1]), np.array([0.8, 0.2]), np.array([[1, 0.5], [0.5, 1]])
    C = K + 0.5 * np.eye(2)
    weights = np.linalg.solve(C, g)
    yield from (*C[0], *np.linalg.solve(C, t), weights @ t, weights @ g, 1 - weights @ g)
    shift = weights @ (t - [0.5, -0.5])
    yield from (shift, shift - 0.1)
    for own in (C, 1.5 * np.eye(2)):
        yield from (det := np.linalg.det(own), -t @ np.linalg.solve(own, t) / 2, np.log(det) / 2)
        yield stats.multivariate_normal.logpdf(t, cov=own) + np.log(2 * np.pi)


def competition():
    d2, sizes = np.array([1, 3]), np.array([10, 40])
    plain, pushed = (memberships(d2, -2 * beta * sizes) for beta in (0, 0.02))
    slope = (plain[0] - pushed[0]) / 0.02
    yield from (*plain, plain @ sizes, slope, *pushed, plain[0] / slope)


def penalties():
    d2, c = np.array([1, 1, 2]), 1 - np.array([0, 1, 0]) + [1, 0, 0]
    p = 1.5 * c
    raw, exact = memberships(d2, p), memberships(d2, p, floor=0)
    slopes, clipped = 2 * exact * d2 + p, raw.clip(0, 1) / raw.clip(0, 1).sum()
    yield from (*c, *p, 2 * raw[1], *raw, slopes[1], *exact, *(slopes - slopes[1]), *clipped)
    yield from (u**2 @ d2 + u @ p for u in (clipped, exact))
    yield 300 / 1.5


def evidence():
    prior = np.outer([0.9, 0.1], [0.4, 0.6])
    joint, same = prior * np.where(np.eye(2), 0.95, 0.05), prior.trace()
    yield from (*prior.diagonal(), same, 1 - 0.05, 1 - same, answer := joint.sum())
    yield from (joint[0].sum() / answer, joint[:, 0].sum() / answer, prior[0, 0] / same)
    yield from (second := 0.8 * 0.95 + 0.2 * 0.05, second / answer)


def imperfect():
    yes, no = 0.9 * 0.3 * 0.3, 0.1 * 0.7 * 0.7
    yield from (0.9 / 0.1, 0.3 / 0.7, yes / no, yes / (yes + no), 0.2 / 0.8, yes / (yes + 4 * no))
    first, second = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [3, 7, 7, 83], axis=1)
    yield from (0.1**2, 0.9**2, chance := 0.1**2 + 0.9**2, np.mean(first == second) - chance)
    yield from (1 - chance, metrics.cohen_kappa_score(first, second))
    yield from (p := 0.3 / 0.4, p * 0.6, 1 - 0.3, p * 0.6 / (p * 0.6 + 1 - p))


def asking():
    def told(S, i):
        return np.linalg.inv(np.linalg.inv(S) + np.diag(np.arange(3) == i) / 0.25)

    def gain(S, i):
        return S[i] @ S[i], S[i, i] + 0.25, S.trace() - told(S, i).trace()

    S = np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1.2]])
    yield from (*gain(S, 0), *gain(S, 2))
    S = told(S, 0)
    yield from (S[1, 1], S[0, 1], *gain(S, 1), gain(S, 2)[2])
    p = stats.binomtest(won := (9 + 50 - 43) // 2, 9).pvalue
    yield from (50 - 43, won, p * 2**9, 2**9, p)


def counting():
    def variance(weight):
        return 0.19 - 2 * weight * 0.09 + weight**2 * 0.10

    weight, factor = optimize.minimize_scalar(variance).x, 1 / 100 - 1 / 2000
    share, error = 0.25 + weight * (0.30 - 0.34), (factor * variance(weight)) ** 0.5
    yield from (weight, 0.25 - share, share, variance(weight), factor, error)
    yield from (share - 1.96 * error, share + 1.96 * error, left := variance(weight) / variance(0))
    yield round(1 / (left * factor + 1 / 2000))


EXAMS = {
    "exam1": [margin, graph, ranking, downhill, claim, kernel],
    "exam2": [competition, penalties, evidence, imperfect, asking, counting],
}


def questions(exam):
    text = (Book().root / "book" / "exams" / f"{exam}.md").read_text(encoding="utf-8")
    return [part.split("```{admonition} Solution") for part in text.split("\n## ")[1:]]


def numbers(text):
    """Leave out the numbers of the parts, their marks, and subscripts."""
    return NUMBER.findall(
        re.sub(r"(?m)^\d\. |part \d|\*\(\d\)\*|\d+ marks|_\d|\\tfrac12", "", text)
    )


def agree(printed, value):
    places = len(printed.partition(".")[2])
    return abs(float(Fraction(printed)) - value) < (0.51 / 10**places if places > 1 else 0.002)


@pytest.mark.parametrize("exam", EXAMS)
def test_every_number_of_a_solution_is_computed(exam):
    for solve, (question, solution) in zip(EXAMS[exam], questions(exam), strict=True):
        results, printed = list(solve()), numbers(solution)
        rest = iter(printed)
        for value in results:
            assert any(agree(number, value) for number in rest), (solve.__name__, value)
        known = [-1, 0, 1, 2, *results, *(float(Fraction(n)) for n in numbers(question))]
        stray = [n for n in printed if not any(agree(n, value) for value in known)]
        assert not stray, solve.__name__


@pytest.mark.parametrize("exam", EXAMS)
def test_the_marks_add_up(exam):
    totals = [int(re.search(r"\((\d+) marks\)", asked)[1]) for asked, _ in questions(exam)]
    parts = [re.findall(r"\*\((\d)\)\*", asked) for asked, _ in questions(exam)]
    assert totals == [sum(map(int, own)) for own in parts] and sum(totals) == 100
