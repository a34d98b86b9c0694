"""Ranks runbooks by how well they fit a query."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mcp_servers.runbooks.document import Document
from mcp_servers.runbooks.terms import terms


@dataclass(frozen=True)
class Hit:
    document: Document
    fit: float


class Index:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self._fields = [(set(terms(d.names)), set(terms(f"{d.lead} {d.tags}"))) for d in documents]

    def search(self, query: str) -> list[Hit]:
        weights = {}
        for term in terms(query):
            if held := sum(term in names or term in lead for names, lead in self._fields):
                weights[term] = math.log(1 + len(self.documents) / held)
        hits = []
        for document, (names, lead) in zip(self.documents, self._fields, strict=True):
            score = sum(w * (1 if t in names else 0.5 if t in lead else 0) for t, w in weights.items())
            if score and (fit := score / sum(weights.values())) >= 0.3:
                hits.append(Hit(document, fit))
        return sorted(hits, key=lambda hit: -hit.fit)
