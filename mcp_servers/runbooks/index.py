"""Ranks runbooks by how much of a query they account for, and knows when none does."""

import math
import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from mcp_servers.runbooks.document import Document
from mcp_servers.runbooks.terms import (
    Concept,
    concepts,
    is_filler,
    is_vague,
    parts,
    phrase_terms,
    stem,
    word_terms,
    words,
)
from mcp_servers.work import checkpoint

MIN_FIT = 0.3

# What a term counts for, by where a runbook has it.
_IN_NAME = 1.0
_IN_LEAD = 0.55
_IN_BODY = 0.22
_SYNONYM = 0.8
_VAGUE = 0.4
_PAIR = 0.5
_SHORT_QUERY = 2.0
_PRIOR_RUNBOOKS = 20
"""Rarity means little among a few runbooks, so they are counted as part of a larger shelf."""
_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


@dataclass(frozen=True)
class Hit:
    document: Document
    fit: float


class Index:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self._names: defaultdict[str, list[int]] = defaultdict(list)
        self._leads: defaultdict[str, list[int]] = defaultdict(list)
        self._bodies: list[set[bytes]] = []
        for number, document in enumerate(documents):
            checkpoint()
            for term in phrase_terms(document.names):
                self._names[term].append(number)
            for term in phrase_terms(f"{document.lead} {document.tags}"):
                self._leads[term].append(number)
            self._bodies.append(set(document.body.encode().translate(_SPACES).split()))
        # Bodies are most of the text, so only their distinct words are stemmed.
        self._spellings: defaultdict[str, set[bytes]] = defaultdict(set)
        for word in set().union(*self._bodies):
            for term in word_terms(word.decode()):
                self._spellings[term].add(word)

    def search(self, query: str) -> list[Hit]:
        asked = concepts(query)
        scores: defaultdict[int, float] = defaultdict(float)
        specific: defaultdict[int, float] = defaultdict(float)
        total = 0.0
        for concept in asked:
            checkpoint()
            places = self._places(concept)
            weight = self._rarity(sum(place**2 for place in places.values()))
            weight *= (_VAGUE if concept.vague else 1) * (_PAIR if concept.pair else 1)
            total += 0 if concept.pair else weight
            for number, place in places.items():
                scores[number] += weight * place
                if not (concept.vague or concept.pair):
                    specific[number] += place
        # A long query, such as a cause's summary, holds details that no runbook would.
        expected = min(total, math.sqrt(total * _SHORT_QUERY))
        said = {term for concept in asked for term in concept.terms | concept.synonyms}
        hits = []
        for number, score in scores.items():
            if specific[number] >= 0.44 and score >= expected * MIN_FIT:
                fit = score / expected * (0.6 + 0.6 * self._title_share(number, said))
                if fit >= MIN_FIT:
                    hits.append(Hit(self.documents[number], fit))
        return sorted(hits, key=lambda hit: (-hit.fit, hit.document.artifact.source))

    def _places(self, concept: Concept) -> dict[int, float]:
        """The best place in which each runbook has the concept."""
        options: list[tuple[float, Sequence[int]]] = []
        for terms, worth in ((concept.terms, 1.0), (concept.synonyms, _SYNONYM)):
            for term in terms:
                options.append((worth * _IN_NAME, self._names.get(term, ())))
                options.append((worth * _IN_LEAD, self._leads.get(term, ())))
            if spellings := set().union(*(self._spellings.get(term, ()) for term in terms)):
                holders = [n for n, body in enumerate(self._bodies) if not body.isdisjoint(spellings)]
                options.append((worth * _IN_BODY, holders))
        return (
            {number: place for place, holders in sorted(options) for number in holders}
            if 0
            else {
                number: place for place, holders in sorted(options, key=lambda o: o[0]) for number in holders
            }
        )

    def _rarity(self, holders: float) -> float:
        shelf = len(self.documents) + _PRIOR_RUNBOOKS
        return math.log(shelf / (holders + 1)) / math.log(shelf)

    def _title_share(self, number: int, said: set[str]) -> float:
        """How much of the title the query mentions. The rest narrows the runbook to some other case."""
        title = self.documents[number].title
        terms = {stem(part) for word in words(title) for part in parts(word) if not is_filler(part)}
        for term in phrase_terms(title) & said:
            said = said | set(term.split()) | {t for t in terms if term.startswith(t) or term.endswith(t)}
        weights = {
            t: self._rarity(len(self._names.get(t, ()))) * (_VAGUE if is_vague(t) else 1) for t in terms
        }
        return sum(weight for term, weight in weights.items() if term in said) / (sum(weights.values()) or 1)
