- ask: Why is coordinate descent sure to work on the dual, but not on the weights?
  right: In the dual, each corner belongs to one variable.
  because: So if no single move helps, no joint move does. In the primal a corner runs across many weights.
  wrong:
    The dual has far fewer variables than the primal has weights.: It usually has more, one for each pair and one for each unlabeled row and label.
    The primal of a round is not convex.: It is convex. Its trouble is its corners.

- ask: The solver reports a duality gap of zero. What does that certify?
  right: That this round's convex problem is solved
  because: The gap bounds the error in one round, at fixed signs.
  wrong:
    That the iMLCU objective is at its global minimum: Other signs give other rounds, and one of those may end lower.
    That no sign will change in the next round: The new model may well put some rows on the other side.

- ask: Shrinking stops visiting variables that seem settled. Why is that guess safe?
  right: The gap is computed from every variable.
  because: After a wrong guess the gap stays open, and all the variables are woken.
  wrong:
    A variable at the end of its box never moves again.: It can, once the other variables have moved the weights.
    Those variables are zero, so they add nothing.: Many sit at $C_2$ or $2 C_2$, and do pull on the weights.

- ask: A pair has $a_p = <<a>>$, $c_p = <<c>>$, $\Delta_p = <<lead>>$ and $\|z_p\| = <<z>>$. What is $a_p$ after one step?
  code: |
    a, c, lead, z = whole(1, 5) / 10, whole(7, 12) / 10, -whole(2, 20) / 10, whole(2, 3)
    peak = a + (1 - lead) / z**2
    answer = min(peak, c)
  because: The parabola peaks at $a_p + (1 - \Delta_p) / \|z_p\|^2 = <<peak>>$, which is then clipped to $[0, <<c>>]$.
  slips:
    peak: That lies outside the box.
    (1 - lead) / z**2: That is the change in $a_p$.
    min(c, a + (1 - lead) / z): The step is divided by the squared length.
  check: "argmin(lambda b: (b - a) ** 2 * z**2 / 2 - (b - a) * (1 - lead), 0, c)"
