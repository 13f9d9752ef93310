- ask: The model knows least about a stray row, far from all the others. Why is that often a poor question?
  right: Its answer carries to no other row.
  because: What counts is the fall in variance over all the rows, and a crowd has more to lose.
  wrong:
    Its answer is more likely to be wrong.: The rule gives every answer the same noise.
    Its variance would hardly fall.: Its own variance falls a great deal. That is all that falls.

- ask: How can the rule choose a batch of ten unlike rows, before it hears any answer?
  right: The covariance does not depend on the answers.
  because: So a chosen row can be counted as labeled at once, and its twins have little variance left.
  wrong:
    It takes the model's guesses as the answers.: It needs no guess. No target appears in the update of $\Sigma$.
    It takes the ten largest reductions of the first step.: Those would often be ten twins.

- ask: Half of your labeled rows were chosen by the rule. Which rows should estimate the model's quality?
  right: The random ones alone
  because: Only they are a fair sample of the rest. All the rows still train the model.
  wrong:
    All of them, since more rows give a better estimate: More rows lower the noise, but not the bias. The asked rows are harder than most.
    The asked ones alone, since they are the most informative: They are informative because they are uncertain, so they would make the model look worse than it is.

- ask: There are <<n>> twins, with every $\Sigma_{ij} = <<v>>$, and every $u_j = 1$. The noise is $\alpha = <<noise>>$. What is the variance reduction from asking about one of them?
  code: |
    n, v, noise = whole(4, 20), whole(2, 9) / 10, whole(1, 4) / 10
    answer = n * v**2 / (v + noise)
  because: Each of the <<n>> variances, its own included, falls by $<<v>>^2 / (<<v>> + <<noise>>)$.
  slips:
    answer / n: That is the fall for one row.
    n * v: A noisy answer leaves some variance.
  check: n * (v - 1 / (1 / v + 1 / noise))
