- ask: Which two messages does an embedding find alike, while a count of words does not?
  right: “The printer is jammed” and “Our copier eats paper”
  because: They share a meaning, but no word.
  wrong:
    “Error X41 on login” and “Invoice mentions X41”: They share a rare code and no topic. That is the case for counting terms.
    “The wifi is working” and “The wifi is not working”: Both views find these alike, since most of their words are the same.

- ask: Why do all the tags share one weight $\beta$ for their names?
  right: Each tag has too few examples to learn its own.
  because: The names' worth is much the same for every tag, so they can learn it together. It then serves even a tag with no example.
  wrong:
    It guards against one misleading name.: It does the opposite. One bad name among honest ones is trusted as they are.
    The sum of the kernels would otherwise be no kernel.: The names enter through the prior mean, and not through the kernel.

- ask: A new message is unlike every labeled one. What decides its tags?
  right: The tags' frequencies and names
  because: Its kernel with the labeled rows is about zero, which leaves the prior mean.
  wrong:
    The nearest labeled message, however far: A ridge weighs a row by its kernel. Being the nearest counts for nothing in itself.
    Nothing, so all its scores are equal: That is where the names matter most.

- ask: One tag has one name similarity, with $C = I$ and $\lambda = <<penalty>>$. Four labeled rows have the similarities <<z>> and the targets <<t>>. What is $\beta$?
  code: |
    penalty, t = whole(1, 6), np.array([0.5, 0.5, -0.5, -0.5])
    z = np.array([whole(2, 4), whole(1, 2), whole(-1, 1), whole(-3, -1)])
    answer = z @ t / (z @ z + penalty)
  because: Here $Z^\top t = <<z @ t>>$ and $Z^\top Z = <<z @ z>>$, and $\lambda$ is added to the second.
  slips:
    z @ t / (z @ z): You have left out $\lambda$.
    z @ t / (t @ t + penalty): It is the targets that are regressed on the similarities.
  check: "argmin(lambda b: np.sum((t - z * b) ** 2) + penalty * b**2)"
