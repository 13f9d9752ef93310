- ask: You will cluster a million rows with 200 pairs. Which score from a small benchmark is the better guide?
  right: The score on the rows in no pair
  because: Nearly all of your rows will be in no pair.
  wrong:
    The score on all the rows: In a small table the pairs touch most rows, and correct them directly.
    The share of the pairs that are honoured: A method can honour them all, and learn nothing of the other rows.

- ask: A tenth of the answers are wrong. Which method suffers most?
  right: COP-k-means
  because: It must obey every pair, and gives no answer at all when they contradict each other.
  wrong:
    PCK-means: It pays a fixed penalty for a broken pair, so it can overrule one.
    Gaussian mixtures chosen by the pairs: The pairs only vote for a model, and a few wrong votes seldom change the winner.

- ask: Messages have 77 intents. Why do 1,000 random pairs add so little?
  right: Nearly all of them part messages that nobody would have joined.
  because: About one in 77 is a must-link. An asked pair settles an uncertain join.
  wrong:
    They are too many, so some contradict each other.: Right answers never contradict each other, however many there are.
    The clusterer for texts makes no use of cannot-links.: Each one raises the cost of a join. But few bear on a join that was likely.

- ask: Which lead should you quote for a new method?
  right: Over the strongest simple rival, on sets that did not shape it
  because: That is the one that a reader can expect on their own data.
  wrong:
    Over the strongest simple rival, on all the sets: A method looks its best on the sets that it was developed on.
    Over k-means, on sets that did not shape it: A weak rival lends you credit that a few plain lines would earn too.

- ask: You draw <<M>> pairs of different rows, independently and at random, from <<n>> rows. What share of the rows do you expect to be in no pair?
  code: |
    n, M = 50 * whole(3, 20), 25 * whole(2, 8)
    answer = (1 - 2 / n) ** M
  because: One pair misses a given row with probability $1 - 2 / <<n>>$, and all <<M>> must miss it.
  slips:
    (1 - 1 / n) ** M: A pair holds two rows.
    1 - 2 * M / n: Some rows are in more than one pair.
  check: stats.hypergeom(n, 1, 2).pmf(0) ** M
