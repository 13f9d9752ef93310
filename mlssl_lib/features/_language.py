"""Whether a column of texts is English, and whether it is in one language."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from mlssl_lib._utils.words import words_in

#: So many texts are judged, each by so many characters.
SAMPLE, CHARACTERS = 400, 400

#: A text is foreign if another language is this probable, and a column if this share of it is.
SURE, SHARE = 0.5, 0.05

#: So many texts are also judged together, as a word or two says too little.
TOGETHER = 8

#: Languages that are written much as another is.
_SPOKEN = {"wuu": "zh", "yue": "zh", "pcm": "en"}

#: No other language has these words, or has them often.
_ENGLISH = ENGLISH_STOP_WORDS - {
    *("a", "i", "am", "an", "in", "is", "it", "me", "my", "no", "so", "to", "do", "de", "on", "or"),
    *("as", "at", "be", "by", "he", "we", "of", "us", "up", "go", "un", "eg", "ie", "co", "re"),
    *("was", "will", "also", "her", "for", "had", "has", "per", "via", "con", "ten", "may", "see"),
    *("all", "are", "but", "can", "due", "not", "off", "one", "own", "put", "six", "top", "out"),
    *("over", "under", "name", "system", "etc", "even", "side", "most", "part", "take", "fire"),
}


def is_english(texts: Sequence[str] | np.ndarray) -> bool:
    """Say whether nearly all of some texts are English, or are in no language that can be told."""
    sample = _sample(texts)
    # The identifier takes a second to load, and most English columns show what they are without.
    unsure = [t for t in sample if not t.isascii() or _ENGLISH.isdisjoint(t.split())]
    if len(_with_new_words(unsure, sample)) <= SHARE * len(sample):
        return True
    foreign = sum(map(_is_foreign, unsure))
    groups = [" ".join(unsure[i : i + TOGETHER]) for i in range(0, len(unsure), TOGETHER)]
    together = TOGETHER * sum(map(_is_foreign, groups))
    return foreign <= SHARE * len(sample) and together <= max(len(sample) / 2, TOGETHER)


def is_mixed(texts: Sequence[str] | np.ndarray) -> bool:
    """Say whether some texts are in several languages. Each is taken to have one."""
    found = map(_identifier().classify, _sample(texts))
    counts = Counter(_SPOKEN.get(name, name) for name, probability in found if probability > SURE)
    return max(counts.values(), default=0) < (1 - 2 * SHARE) * counts.total()


def _with_new_words(unsure: list[str], sample: list[str]) -> list[str]:
    """Where most texts are plainly English, pass the others that have mostly the same words."""
    if 2 * len(unsure) > len(sample):
        return unsure
    known = {word for text in set(sample) - set(unsure) for word in words_in(text)}
    return [t for t in unsure if 2 * len(set(own := words_in(t)) - known) > len(set(own))]


def _sample(texts: Sequence[str] | np.ndarray) -> list[str]:
    drawn = np.random.default_rng(0).permutation(len(texts))[:SAMPLE]
    return [text for row in drawn if (text := texts[row][:CHARACTERS].lower())]


def _is_foreign(text: str) -> bool:
    language, probability = _identifier().classify(text)
    return language not in ("en", "pcm", "zxx") and probability > SURE  # a pidgin, and no language


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
