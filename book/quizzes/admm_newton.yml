- ask: ADMM inverts its matrix $M$ once. Why does that one inverse serve every label and every round of CCCP?
  right: The signs enter $M$ only as their squares.
  because: Labels and rounds differ in their signs, and $\hat y^2 = 1$. What is left depends on the unlabeled rows and on $\rho$.
  wrong:
    The signs stop changing after the first round.: They may change in every round. That alters the right-hand side, but not $M$.
    All labels share the same weights.: Each label has its own weights. They share only the rows.

- ask: Why can ADMM be quicker than coordinate descent on long rows?
  right: Its step in $g$ does not depend on a row's length.
  because: The stiffness $\rho$ takes the place of $2 / \|z_j\|^2$.
  wrong:
    It solves a problem with no corners.: The corners are still there. The copies carry them.
    It visits only a sample of the rows.: Every row takes every step.

- ask: Why does the library not begin every fit with Newton's method?
  right: Each step solves a system as large as the features are many.
  because: That costs the cube of their number, while a sweep only reads the non-zero entries.
  wrong:
    It fails when the columns differ in size.: That is where it is at its best.
    It gives no duality gap.: Its dual variables stay in their boxes, so the same certificate holds.

- ask: A hinge has the box $[0, <<c>>]$, and the barrier's weight is $\mu = <<mu>>$. At what shortfall $h$ is the best dual variable $a = <<a>>$?
  code: |
    c, mu = whole(2, 3), whole(2, 9) / 10
    a = c - whole(1, 6) / 10
    answer = mu / (c - a) - mu / a
  because: The derivative $h + \mu / a - \mu / (c - a)$ must vanish.
  slips:
    -answer: A variable in the upper half of its box belongs to a positive shortfall.
    mu / (c - a): The barrier has a term for each end of the box.
  check: "argmin(lambda h: (argmin(lambda b: -b * h - mu * np.log(b * (c - b)), 0, c) - a) ** 2, 0, 12)"
