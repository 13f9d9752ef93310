- ask: You change the features from metres to centimetres. What must happen to our SCAPC's $\alpha$?
  right: Nothing
  because: The penalty's unit is the mean squared distance, which grows as the fit does.
  wrong:
    It must grow 10,000 times.: The count of broken pairs has no units, but $\overline{d^2}$ supplies them.
    It must grow 100 times.: The fit holds squared distances, and so does the penalty's unit.

- ask: When does our SCAPC overshoot more than AFCC?
  right: When pairs are many
  because: Each of its pairs pushes as hard as ever, while AFCC shares one budget among them.
  wrong:
    When pairs are few: That is AFCC's bad case, since its weight goes as $n / M$.
    When there are many rows in no pair: Those raise AFCC's weight. SCAPC's push does not grow with $n$.

- ask: Two rows lie almost on one centre, and have a cannot-link. Why does the product form hardly charge for it?
  right: Each of their memberships, times its distance, is near zero.
  because: The near cluster has a tiny distance, and the far ones tiny memberships. The mean form charges a whole unit.
  wrong:
    Their memberships are nearly equal, so the pair is only half broken.: Both belong almost wholly to one cluster, so it is as broken as it can be.
    Its weight is shared among all the pairs.: That is AFCC. The product form has a constant weight.

- ask: Why are linked rows updated one after another?
  right: A row's problem is right only while its partners stand still.
  because: If both move at once, each can jump to the other's cluster, and back, for ever.
  wrong:
    It keeps the memberships from going negative.: Water-filling does that, in any order.
    It makes the result the same, wherever the centres happen to start.: The objective still has local minima.

- ask: A row is at distance 1 from each of three clusters, whose linear costs are <<p>>. What is its membership of the first, after the exact update?
  code: |
    p = np.array([0, whole(2, 17) / 10, whole(4, 9)])
    level = 1 + p[1] / 2
    answer = level / 2
    raw = ((2 + p.sum()) / 3 - p) / 2
  because: The third vessel stays dry. With the other two the level is <<level>>, and the first has a width of a half.
  slips:
    raw[0]: That is the raw update, in which the third membership is negative.
    raw.clip(0, 1)[0] / raw.clip(0, 1).sum(): That is clipping. Remove the dry vessel, and find the level again.
  check: on_simplex(np.ones(3), p)[0]
