- ask: You label only rows that a keyword search turned up. What does the cross-validated score then describe?
  right: Rows that such a search turns up
  because: The held-out rows are as biased as the training rows, and nothing in the score says so.
  wrong:
    All the rows, since each was held out when it was scored: Holding out guards against memorising, but not against a biased sample.
    All the rows, within the printed spread: The spread measures noise. A bias can be far larger.

- ask: Your model's bar overlaps widely with that of label frequency. What should you conclude?
  right: It has not been shown to learn from the features.
  because: Label frequency never looks at a row. You need more labels, or better features.
  wrong:
    It is fine, if its own score is high.: Where a few labels are common, a blind ranking scores high too.
    The features have been shown to be useless.: With few labeled rows the bars are wide, and can hide a real gain.

- ask: The summary warns that refits on resampled rows found other numbers of clusters. What should you do?
  right: Answer some of its questions, or give the count.
  because: The rows alone allow several readings, and pairs choose among them.
  wrong:
    Try other seeds until the warning has gone away.: That hides the uncertainty, and adds nothing that could settle it.
    Raise the number of refits.: The refits only test the answer. They never change it.

- ask: Why does a stock cross-validation go wrong for a clusterer with pairs?
  right: Cutting out rows leaves the pairs pointing at the wrong ones.
  because: A pair holds positions. `PairSearchCV` keeps every row, and holds out pairs.
  wrong:
    With no true classes, there is nothing to score a held-out fold by.: Pairs that were held out can score it.
    A clusterer has no settings to tune.: It has several, such as the weight of a pair.

- ask: With <<rows>> labeled rows, the printed spread is <<spread>>. About how many labeled rows, in all, would bring it to <<wanted>>?
  code: |
    rows, spread, wanted = 10 * whole(4, 12), whole(9, 14) / 100, whole(3, 6) / 100
    answer = rows * (spread / wanted) ** 2
  because: The spread goes as $1 / \sqrt l$, so the rows must grow by the square of <<spread / wanted>>.
  slips:
    rows * spread / wanted: Halving the spread takes four times the rows.
  check: "argmin(lambda l: abs(spread * np.sqrt(rows / l) - wanted), 1, 9000)"
