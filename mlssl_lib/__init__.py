"""Learning from little supervision: the library under the mlssl textbook.

It has three blocks.

- **The library** takes arrays and returns arrays: `metrics`, `labels`, `features`, `multiclass`,
  `multilabel`, `clustering`, `text`, `coders` and `shares`. `registry` lists their methods.
- **Your own files** become answers through `readers`, `workflows` and `cli`.
- **What the chapters import** is `datasets`, `experiments`, `plotting` and `chapter`.

A student should read these files first, in this order. The rest of the library is a compiled twin
of them, a baseline, or a method of our own.

1. ``metrics.py``: how a ranking of labels is scored.
2. ``multilabel/_problem.py``, ``_imlcu.py`` and ``_cvxpy.py``: iMLCU's objective, its CCCP loop,
   and the convex problem of one round.
3. ``clustering/_loop.py``, ``_steps.py``, ``_penalty.py`` and ``_estimators.py``: the fuzzy loop,
   its steps, what a broken pair costs, and each method's weights.
"""

__version__ = "0.1.0"
