- ask: Why is a pair's penalty $C_1$ divided by $|Y_i||\bar Y_i|$?
  right: So that every row counts alike
  because: That is the number of the row's pairs, so each row shares out one budget.
  wrong:
    So that every label counts alike: The divisor belongs to a row. A common label is still in more pairs than a rare one.
    So that the problem is convex: It is convex with any penalties that are not negative.

- ask: You add 100 to every bias of a rank-SVM. What happens?
  right: The objective is the same, but the predicted sets change.
  because: The objective sees only differences of scores, so the threshold needs a rule of its own.
  wrong:
    The objective rises, through the norm term.: The norm term holds the weights, and not the biases.
    The objective falls, since more pairs clear their margin.: Both scores of a pair rise by 100, so their difference stays.

- ask: Which step from the smallest margin to $\sum_v \|w_v\|^2$ is an approximation?
  right: Replacing the largest $\|w_k - w_m\|^2$ by their sum
  because: It can lose a factor of up to $\sqrt N$ in the bound on the margin.
  wrong:
    Making the smallest score difference 1: Scaling the whole model changes no margin, so this loses nothing.
    Subtracting the mean weight vector from every $w_v$: That changes no difference of two weight vectors, so it loses nothing.

- ask: A row has the labels A and B, but not C or D. Its scores for A, B, C and D are <<f>>. With $C_1 = <<C>>$, what does it add to the objective?
  code: |
    C = 4 * whole(1, 6)
    f = np.array([whole(16, 25), whole(1, 8), whole(2, 6), whole(-20, -10)]) / 10
    hinges = np.maximum(0, 1 - (f[:2, None] - f[2:]))
    answer = C / 4 * hinges.sum()
  because: Of its four pairs, only B against C falls short, by <<hinges.sum()>>. Each pair has the penalty <<C / 4>>.
  slips:
    4 * answer: The row shares $C_1$ among its pairs.
  check: C / 4 * (1 - f[1] + f[2])
