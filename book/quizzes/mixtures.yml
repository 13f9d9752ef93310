- ask: Why can a pair not make a posterior overshoot?
  right: It multiplies the probabilities, which are then renormalised.
  because: That is Bayes' rule. AFCC adds a push, which has no such limit.
  wrong:
    Its weight $\alpha$ is kept small.: There is no such weight. The error rate sets a pair's strength.
    The push is added as in AFCC, and the result is clipped to the range.: A product of positive numbers, divided by its sum, needs no clipping.

- ask: A candidate has far too many clusters. Which answers count against it?
  right: The must-links
  because: It splits rows that belong together. Too few clusters would lose on the cannot-links, so the score can choose $K$.
  wrong:
    The cannot-links: More clusters part more rows, which suits the cannot-links.
    Neither, since more clusters always fit better: That is true of the fit to the rows, but not of the likelihood of the answers.

- ask: With no pairs, why can the evidence choose $K$, where the likelihood of the rows cannot?
  right: Each cluster must pay for its mean and its labels.
  because: The evidence averages over the parameters. The likelihood fits them, and so always grows with $K$.
  wrong:
    It is measured on rows that the fit has not seen.: No row is held out. The charge comes from the average.
    It does not assume that the clusters are Gaussian.: It does, and that is why it splits a curved group into several.

- ask: The judge is reliable, yet `predict`, which sees only the features, breaks many of the pairs. What is the likely cause?
  right: No candidate has the right shape.
  because: The pairs can only choose among the mixtures on offer. Change the features, or use a classifier.
  wrong:
    The committee has too few members.: Its members come from the same candidates, and vote in the winner's clusters.
    The error rate is set too low.: The answers are right, so trusting them less would mend nothing.

- ask: Two must-linked rows have the posteriors <<u>> and <<v>>. The judge is wrong with probability <<error>>. What is the first row's new posterior for the first cluster?
  code: |
    a, b, error = whole(6, 9) / 10, whole(1, 4) / 10, whole(1, 4) / 20
    u, v = np.array([a, 1 - a]), np.array([b, 1 - b])
    message = error + (1 - 2 * error) * v
    answer = a * message[0] / (u @ message)
  because: The message is <<message>>. Multiply the row's posterior by it, and divide by their sum, <<u @ message>>.
  slips:
    a * message[0]: The new probabilities must sum to 1.
    a * b / (u @ v): That is for a judge who is never wrong.
  check: np.average([[1, 1], [0, 0]], weights=np.outer(u, v) * np.where(np.eye(2), 1 - error, error))
