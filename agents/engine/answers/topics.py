"""Tells what a question is about, by weights that benchmarks.questions fits to labelled examples."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from pathlib import Path

import orjson
import Stemmer
import yaml

WEIGHTS = Path(__file__).with_name("topic_weights.json")
NO_TOPIC = "none"
_PREFIX = 4
_stemmer = Stemmer.Stemmer("english")


@dataclass(frozen=True)
class Topics:
    names: Sequence[str]
    vocabulary: Collection[str]
    weights: dict[str, dict[str, float]]
    """By feature and topic."""

    def chances(self, words: Sequence[str]) -> list[tuple[str, float]]:
        """Each topic with its probability, the likeliest first."""
        scores = dict.fromkeys(self.names, 0.0)
        for feature in features(words, self.vocabulary):
            for topic, weight in self.weights.get(feature, {}).items():
                scores[topic] += weight
        total = sum(map(math.exp, scores.values()))
        return [
            (topic, math.exp(scores[topic]) / total) for topic in sorted(scores, key=lambda t: -scores[t])
        ]

    def respelled(self, word: str) -> str:
        if len(word) < _PREFIX or word in self.vocabulary:
            return word
        alike = sorted(known for known in self.vocabulary if known[0] == word[0])
        swapped = [known for known in alike if sorted(known) == sorted(word)]
        return next(iter(swapped or get_close_matches(word, alike, 1, 0.88)), word)


def features(words: Sequence[str], vocabulary: Collection[str]) -> list[str]:
    """Words that no example shares are a sign of another subject, so their number counts too."""
    stems = _stemmer.stemWords(words)
    rare = sum(word not in vocabulary for word in words)
    found = [
        "",
        *stems,
        *map(" ".join, pairwise(("^", *stems, "$"))),
        *(f"{word[:_PREFIX]}*" for word in words if len(word) >= _PREFIX),
        *(f"<rare {count + 1}>" for count in range(min(rare, 3))),
        *["<mechanism>"] * bool(mechanisms_in(" ".join(words))),
    ]
    return list(dict.fromkeys(found))


def mechanisms_in(text: str) -> dict[str, str]:
    """Those that it suggests, each with the pattern of its evidence."""
    return {
        name: one["said"]
        for name, one in _mechanisms().items()
        if re.search(rf"\b(?:{one['asked']})\b", text)
    }


@cache
def fitted_topics() -> Topics:
    saved = orjson.loads(WEIGHTS.read_bytes())
    return Topics(saved["topics"], frozenset(saved["vocabulary"].split()), saved["weights"])


@cache
def _mechanisms() -> dict[str, dict[str, str]]:
    loaded: dict[str, dict[str, str]] = yaml.load(
        WEIGHTS.with_name("mechanisms.yaml").read_bytes(), yaml.CSafeLoader
    )
    return loaded
