"""Whether the words of a claim, figures and times aside, say more than the evidence does."""

import re
from collections.abc import Iterator, Sequence

from agents.claims import language
from agents.claims.grounds import Grounds
from agents.claims.language import FALLING, NEGATION, ORDINARY, RISING, TOPICS, TROUBLE, WELLNESS, stem

_MOST_NEW_WORDS = 2
_BEFORE_A_NAME = re.compile(r"|from|by|on|in|at|to|with|reach\w*|call\w*|cause|because|and|while|is|was")
_AFTER_A_NAME = re.compile(
    r"(?:service|pod|node|namespace|database|db|cluster|host|server|api|queue|table)s?"
)
_VERB = re.compile(r"is|was|has|had|\w+ed")
_IDENTIFIER = re.compile(r"\d|[._:@]|[a-z][A-Z]")
_KNOWN_PATTERNS = (*TOPICS.values(), WELLNESS, TROUBLE, RISING, FALLING, NEGATION)


def contradictions(text: str, grounds: Sequence[Grounds]) -> Iterator[str]:
    """Mechanisms, directions and denials that the evidence does not have."""
    words = " ".join(ground.words for ground in grounds)
    troubled = any(ground.troubled for ground in grounds)
    for said in (said for pattern in TOPICS.values() for said in pattern.findall(text)):
        loose = stem(said) in ORDINARY or (troubled and said.lower().startswith("fail"))
        if not loose and not any(topic.search(words) for topic in TOPICS.values() if topic.fullmatch(said)):
            yield f'nothing about "{said}"'
    for one, opposite in ((RISING, FALLING), (FALLING, RISING)):
        if (match := one.search(text)) and opposite.search(words) and not one.search(words):
            yield f'the opposite of "{match[0]}"'
    denial = NEGATION.search(language.INABILITY.sub(" ", text))
    if denial and not NEGATION.search(words):
        yield f'nothing that bears out "{denial[0]}"'
    if (match := TROUBLE.search(text)) and not troubled and not denial:
        yield f'nothing that bears out "{match[0]}"'
    if all(ground.troubled for ground in grounds):
        for said in WELLNESS.findall(text):
            if not holds(words, said):
                yield f'trouble, not "{said}"'


def strangers(text: str, grounds: Sequence[Grounds]) -> list[str]:
    """Names that the evidence lacks, or else its missing words if they are too many."""
    evidence = " ".join(ground.text for ground in grounds)
    stems = frozenset[str]().union(*(ground.stems for ground in grounds))
    words = ["", *language.tokens(text), ""]
    new: list[str] = []
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if holds(evidence, word) or (word.lower() == "5xx" and re.search(r"\b5\d\d\b", evidence)):
            continue
        pieces = re.split("[-/]", word)
        if word.lower() in language.PRODUCTS and word.lower() not in evidence:
            return [word]
        if not _IDENTIFIER.search(word) or stem(word) in ORDINARY:
            if all(map(_is_common, pieces)) or (len(pieces) == 1 and stem(word) in stems):
                continue
            if len(pieces) == 1 and not _looks_like_a_name(before, word, after):
                new.append(word)
                continue
        return [word]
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
    return bool(bare) and (not word.endswith(("ly", "ing", "ed")) or bool(_VERB.fullmatch(after)))
