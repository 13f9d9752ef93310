- ask: On 40 test rows, one good model scores 0.71 and another 0.73. What have you learnt?
  right: Not which of the two is better
  because: A few dozen rows can tell a working model from a useless one. Even on the same rows, a lead so slim takes hundreds.
  wrong:
    That the second is slightly better: Another 40 rows could easily reverse the order.
    That the two are equally good: A small test cannot show that either. It may hide a real difference.

- ask: You can name the class of a few rows in every group. Which tool fits?
  right: A classifier
  because: A label says more than a pair, and a classifier uses it directly.
  wrong:
    COP-k-means, with the pairs that the labels imply: It would honour them, but learn little about the other rows.
    Competitive agglomeration: It uses no supervision, and looks for a count that you already know.

- ask: Where, in this book's experiments, did unlabeled rows and pairs help most?
  right: In changing the features, or choosing the model
  because: Smoothing beat the symmetric hinge, and a few pairs did most by choosing among mixtures.
  wrong:
    As one more term in the objective: That is what both papers do, and on the benchmarks it added the least.
    In making the solver converge sooner: They are more work for the solver, and not less.

- ask: Doubling the labels adds <<step>> to the score, and a better method adds <<gain>>. With that method and <<rows>> labeled rows, how many rows would the plain method need to match you?
  code: |
    step, gain, rows = whole(40, 60) / 1000, 5 * whole(2, 7) / 1000, 50 * whole(2, 8)
    answer = rows * 2 ** (gain / step)
  because: The method is worth <<gain / step>> of a doubling, which is a factor of <<2 ** (gain / step)>>.
  slips:
    rows * (1 + gain / step): The score is a straight line in the logarithm of the rows.
  check: "argmin(lambda l: abs(step * np.log2(l / rows) - gain), 1, 9000)"
