"""Fits the topics of questions to examples.tsv, which is model-written and model-labelled.

Usage: python -m benchmarks.questions [--write] [--test FILE]

It reports on a fifth of the examples that it leaves out, or on FILE. --write saves a fit to them all.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from agents.engine.answers.question import read_questions
from agents.engine.answers.topics import NO_TOPIC, WEIGHTS, Topics, features
from agents.engine.answers.wording import read_wording
from agents.engine.components import Components

Example = tuple[str, str]

# A service is often named for its business, so in every other example such a word is a component.
_SERVERS = Components({name: name for name in ("nginx", "postgresql", "redis")})
_SERVICES = Components(
    _SERVERS.names | {name: name for name in ("orders", "checkout", "catalog", "inventory")}
)
_ROUNDS, _STEP, _RIDGE, _SMALLEST = 250, 0.1, 0.12, 0.12


def load(path: Path) -> list[Example]:
    rows = (line.replace("@c", "redis").split("\t") for line in path.read_text().splitlines())
    return [(row[-2], row[-1]) for row in rows]


def fit(examples: Sequence[Example]) -> Topics:
    """Logistic regression. Small weights are dropped halfway, and the rest make up for them."""
    worded = [read_wording(text, (_SERVERS, _SERVICES)[n % 2]).words for n, (_, text) in enumerate(examples)]
    vocabulary = {
        word for word, count in Counter(w for words in worded for w in set(words)).items() if count > 1
    }
    found = [features(words, vocabulary) for words in worded]
    counts = Counter(feature for each in found for feature in each)
    kept = sorted(feature for feature, count in counts.items() if count > 1 or " " not in feature)
    numbers, names = {feature: n for n, feature in enumerate(kept)}, sorted({topic for topic, _ in examples})
    rows, columns = np.array(
        [(n, numbers[f]) for n, each in enumerate(found) for f in each if f in numbers]
    ).T
    wanted = np.eye(len(names))[[names.index(topic) for topic, _ in examples]]
    weights, mean, spread = np.zeros((3, len(kept), len(names)))
    free = np.ones(weights.shape, bool)
    for done in range(_ROUNDS):
        odds = np.exp(_sums(rows, weights[columns]))
        gradient = _sums(columns, (odds / odds.sum(1, keepdims=True) - wanted)[rows]) + _RIDGE * weights
        mean, spread = 0.9 * mean + 0.1 * gradient, 0.99 * spread + 0.01 * gradient**2
        if done == _ROUNDS // 2:
            free = np.abs(weights) >= 2 * _SMALLEST
        weights = (weights - _STEP * mean / (np.sqrt(spread) + 1e-3)) * free
    table = {
        feature: {
            name: round(weight, 1)
            for name, weight in zip(names, row, strict=True)
            if abs(weight) >= _SMALLEST
        }
        for feature, row in zip(kept, weights.tolist(), strict=True)
    }
    return Topics(names, vocabulary, {feature: row for feature, row in table.items() if row})


def _sums(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column) for column in rows.T])


def report(topics: Topics, examples: Sequence[Example]) -> None:
    tally = Counter[str]()
    for wanted, text in examples:
        asked = read_questions(text, _SERVICES, topics)
        read = {one.topic or NO_TOPIC for one in asked}
        if read >= set(wanted.split("+")):
            outcome = "right"
        elif read == {NO_TOPIC}:
            outcome = "declined"
        else:
            outcome = "misread" if all(one.is_sure for one in asked) else "misread, with a warning"
        tally[outcome] += 1
        if outcome != "right":
            print(f"{outcome}: {wanted} as {'+'.join(sorted(read))}: {text}")
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))


def save(topics: Topics) -> None:
    """A feature to a line, so that a new fit can be read as a diff."""
    head = {"topics": topics.names, "vocabulary": " ".join(sorted(topics.vocabulary))}
    rows = (json.dumps({name: row}, separators=(",", ":"))[1:-1] for name, row in topics.weights.items())
    WEIGHTS.write_text(json.dumps(head)[:-1] + ', "weights": {\n' + ",\n".join(rows) + "\n}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--test", type=Path, help="lines of TOPIC, a tab and a question")
    options = parser.parse_args()
    examples = load(Path(__file__).with_name("examples.tsv"))
    if options.write:
        save(fit(examples))
    elif options.test:
        report(fit(examples), load(options.test))
    else:
        report(fit([one for n, one in enumerate(examples) if n % 5]), examples[::5])


if __name__ == "__main__":
    main()
