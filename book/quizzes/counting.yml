- ask: You count a model's tags, and put a binomial interval around the count. What happens as the file grows?
  right: The interval shrinks, and holds the truth less and less often.
  because: The bias comes from the model's error rates, and does not fall with the number of rows.
  wrong:
    The misses and the false alarms cancel.: They are equal in number at just one true share.
    The interval holds the truth 95% of the time.: It allows for the luck of the rows, and not for the model's errors.

- ask: What must be true for the prediction-powered estimate, with a fixed weight, to be unbiased?
  right: The labeled rows were drawn at random, and the model did not see their labels.
  because: The sample's mean of $f$ is then the file's on average, so the correction has the mean 0.
  wrong:
    The model is calibrated.: That would make the best weight 1, but the proof never uses it.
    The model beats chance.: A useless model costs width at worst, and brings no bias.

- ask: A model is scored on the labeled rows that it was trained on. What does that do to the interval?
  right: It becomes too short.
  because: The residuals on those rows are much smaller than on the others.
  wrong:
    It becomes too long.: The model looks better on those rows, and not worse.
    Nothing, if the rows were drawn at random.: The proof also needs a model that treats the sample as it does the rest.

- ask: A model's mean probability is <<whole_file>> over a file, and <<sample>> over its random labeled rows. Of those, a share <<labels>> have the tag. With the weight <<w>>, what is the corrected share?
  code: |
    whole_file, sample, labels = whole(20, 26) / 100, whole(30, 36) / 100, whole(15, 28) / 100
    w = whole(5, 9) / 10
    answer = labels + w * (whole_file - sample)
  because: The sample looks richer in the tag than the file, so its share is lowered.
  slips:
    labels - w * (whole_file - sample): That moves the share the wrong way.
  check: w * whole_file + (labels - w * sample)

- ask: In a very large file, the labels and the model's probabilities have the correlation <<rho>>. At the best weight, how many plain labels are <<n>> labels worth?
  code: |
    rho, n = whole(50, 90) / 100, 10 * whole(6, 20)
    answer = n / (1 - rho**2)
  because: The variance is multiplied by $1 - \rho^2$.
  slips:
    n / (1 - rho): The correlation is squared.
  check: n / min(1 - 2 * w * rho + w**2 for w in np.linspace(0, 1, 1001))
