"""Whether the words of a claim, figures and times aside, say more than the evidence does."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from agents.claims import language
from agents.claims.grounds import Grounds
from agents.claims.language import NEGATION, OPPOSITES, ORDINARY, TOPICS, TROUBLE, WELLNESS, stem

_MOST_NEW_WORDS = 2
_BEFORE_A_NAME = re.compile(r"|from|by|on|in|at|to|with|reach\w*|call\w*|cause|because|and|while|is|was")
_AFTER_A_NAME = re.compile(
    r"(?:service|pod|node|namespace|database|db|cluster|host|server|api|queue|table|svc|worker|proxy)s?"
)
_VERB = re.compile(r"is|was|has|had|\w+ed")
_IDENTIFIER = re.compile(r"\d|[._:@]|[a-z][A-Z]")
_KNOWN_PATTERNS = (*TOPICS.values(), WELLNESS, TROUBLE, NEGATION, *chain(*OPPOSITES))


def contradictions(text: str, grounds: Sequence[Grounds]) -> Iterator[str]:
    """Mechanisms, directions and denials that the evidence does not have."""
    words = " ".join(ground.words for ground in grounds)
    troubled = any(ground.troubled for ground in grounds)
    for said in (said for pattern in TOPICS.values() for said in pattern.findall(text)):
        loose = stem(said) in ORDINARY or (troubled and said.lower().startswith("fail"))
        if not loose and not any(topic.search(words) for topic in TOPICS.values() if topic.fullmatch(said)):
            yield f'nothing about "{said}"'
    for one, opposite in (*OPPOSITES, *(pair[::-1] for pair in OPPOSITES)):
        if (match := one.search(text)) and opposite.search(words) and not one.search(words):
            yield f'the opposite of "{match[0]}"'
    denial = NEGATION.search(language.INABILITY.sub(" ", text))
    if denial and not NEGATION.search(words):
        yield f'nothing that bears out "{denial[0]}"'
    if (match := TROUBLE.search(text)) and not troubled and not denial:
        yield f'nothing that bears out "{match[0]}"'
    if not any(ground.calm for ground in grounds):
        for match in WELLNESS.finditer(text):
            clause = re.split(r"\b(?:and|but)\b", text[: match.start()])[-1]
            if not holds(words, match[0]) and not (troubled and NEGATION.search(clause)):
                yield f'nothing that bears out "{match[0]}"'


def strangers(text: str, grounds: Sequence[Grounds]) -> list[str]:
    """A name or event that the evidence lacks, or else its missing words if they are too many."""
    evidence = " ".join(ground.text for ground in grounds)
    stems = frozenset[str]().union(*(ground.stems for ground in grounds))
    words = ["", *language.tokens(text), ""]
    new: list[str] = []
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if any(holds(evidence, form) for form in (word, word.replace("-", " "), word.replace("-", ""))) or (
            word.lower() == "5xx" and re.search(r"\b5\d\d\b", evidence)
        ):
            continue
        pieces = re.split("[-/]", word)
        if word.lower() in language.PRODUCTS and word.lower() not in evidence:
            return [word]
        if stem(word) in ORDINARY and f"={word}" not in text:
            continue
        if _IDENTIFIER.search(word) or f"={word}" in text:
            return [word]
        if len(pieces) > 1:
            if _AFTER_A_NAME.fullmatch(pieces[-1]) or not all(map(_is_common, pieces)):
                return [word]
        elif not _is_common(word) and stem(word) not in stems:
            # An unknown verb in the past tense tells of an event that the evidence lacks.
            if word.endswith("ed") or _looks_like_a_name(before, word, after):
                return [word]
            new.append(word)
    return new if len(new) > _MOST_NEW_WORDS else []


def shares_a_subject(text: str, grounds: Sequence[Grounds]) -> bool:
    """A sentence of nothing but everyday words can be pinned on any entry."""
    stems = {stem(word) for word in language.parts(text)} - ORDINARY
    return any(stems & ground.stems for ground in grounds) or any(p.search(text) for p in TOPICS.values())


def holds(evidence: str, phrase: str) -> bool:
    """As whole words: 50 is not in 503."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(phrase.lower())}(?![^\W_]|\.\d)", evidence))


def _is_common(word: str) -> bool:
    return stem(word) in ORDINARY or any(pattern.fullmatch(word) for pattern in _KNOWN_PATTERNS)


def _looks_like_a_name(before: str, word: str, after: str) -> bool:
    if before and word[0].isupper():
        return True
    bare = _BEFORE_A_NAME.fullmatch(before.lower()) or _AFTER_A_NAME.fullmatch(after.lower())
    return bool(bare) and (not word.endswith(("ly", "ing")) or bool(_VERB.fullmatch(after)))
