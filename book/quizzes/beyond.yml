- ask: When does averaging a row with its neighbours do harm?
  right: When the neighbours do not share its signal
  because: The noise falls, but the row takes on the signal of others.
  wrong:
    When the noise in each row is large: Then averaging helps most, as long as the neighbours are of the right kind.
    When few of the neighbours are labeled: The average is of features. It uses no label.

- ask: What is left of a feature after very many hops on a connected graph?
  right: Nearly the same value in every row
  because: Each hop multiplies a pattern by its eigenvalue, and only the constant has the eigenvalue 1.
  wrong:
    The part that differs most between neighbours: That part has a small eigenvalue, and is the first to go.
    Each cloud's own mean, however many hops are taken: That is what a few hops leave. Clouds that touch go on mixing.

- ask: Two labeled rows have the same features and opposite targets. Which way do they move the penalty that the evidence chooses?
  right: Up
  because: No weights can fit both, so their disagreement must be noise.
  wrong:
    Down: A small penalty says that there is little noise, and under it these labels are most improbable.
    Neither way, since they cancel: They cancel in the weights. The evidence still has to explain why they differ.

- ask: Each row has independent noise, with $\sigma^2 = <<noise>>$. You replace a row by the plain mean of <<k>> neighbours, whose mean signal is <<off>> away from its own. What is the expected squared error?
  code: |
    noise, k, off = whole(2, 9), whole(4, 20), whole(2, 9) / 10
    answer = off**2 + noise / k
  because: The squared bias is $<<off>>^2$, and the noise has fallen to $<<noise>> / <<k>>$.
  slips:
    off + noise / k: The distance between the signals is squared too.
    off**2 + noise / k**2: Each of the neighbours adds $\sigma^2 / \kappa^2$, and there are $\kappa$ of them.
  check: off**2 + np.ones(k) / k @ (noise * np.eye(k)) @ np.ones(k) / k
