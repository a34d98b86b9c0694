"""Reads what was typed as one question or several, each with its topic."""

import re
from dataclasses import dataclass, replace

from agents.engine.answers.topics import NO_TOPIC, Topics, fitted_topics, mechanisms_in
from agents.engine.answers.wording import Wording, read_wording
from agents.engine.components import Components

_LONGEST = 500
_OPENER = (
    r"(?:what|whats|when|why|who|which|where|whether|how|is|are|did|do|does|has|have|was|were|should|"
    r"can|any)\b"
)
_CLAUSE = re.compile(
    rf"(?i)[?;]+|[.!] | \+ |,? (?:and|also|plus|then|but) (?={_OPENER}|since )|(?:,|:| -+) (?={_OPENER})"
)
_SURE, _LIKELY, _WORTH_ANSWERING, _DOUBTFUL = 0.75, 0.6, 0.2, 0.3
_WITHOUT_A_COMPONENT = {"state": "recovery", "blame": "confidence", "why": "cause"}
_ABOUT_ONE = ("action", "last_lines", "errors", "calls", "placement")
_SUBJECT = re.compile(
    r"(?i)^(?:is|was|are|did|has|how is|how's|status of) (?:the |our )?([\w.-]+)(?: service| server)?"
    r"(?: \w+){0,2}\W*$"
)
_WHOLE = re.compile(
    r"it|s?he|they|th(?:is|at|ere|ings)|we|\w+thing|all|site|shop|system|app|service|website|stack|api|store|prod\w*|"
    r"requests|errors|traffic|latency|incident|outage|platform|backend|problem|issue|situation"
)


@dataclass(frozen=True, kw_only=True)
class Question(Wording):
    topic: str | None
    chance: float
    """That it is about this topic."""

    @property
    def is_sure(self) -> bool:
        return self.chance >= _SURE

    @property
    def mechanisms(self) -> dict[str, str]:
        return mechanisms_in(" ".join(self.words))


def read_questions(text: str, components: Components, topics: Topics | None = None) -> list[Question]:
    """One for each thing that is asked, or that may be. A lead-in that asks nothing is left out."""
    topics = topics or fitted_topics()
    text = " ".join(text.replace("’", "'").split())[:_LONGEST]
    whole = _readings(text, components, topics)
    clauses = [] if whole[0].quoted else [clause for clause in _CLAUSE.split(text) if clause.strip()]
    parts = [_readings(clause, components, topics)[0] for clause in clauses] if clauses[1:] else []
    asked = [
        part
        if part.components or not part.has("it|its") or part.topic not in _ABOUT_ONE
        else replace(part, components=whole[0].components)
        for part in parts
        if part.topic and part.is_sure
    ]
    if not asked or (len(asked) == 1 and whole[0].topic == asked[0].topic):
        return whole
    # "Rule it out" leans on a component or a time in the lead-in, so the whole is answered too.
    asked += [
        one for one in whole[:1] if one.topic and one.is_sure and one.topic not in {q.topic for q in asked}
    ]
    return list({(question.topic, question.components): question for question in asked}.values())


def _readings(text: str, components: Components, topics: Topics) -> list[Question]:
    """The likeliest reading, with a second if it is close. One with no topic if neither can be trusted."""
    wording = read_wording(text.strip(), components, topics.vocabulary)
    words = tuple(map(topics.respelled, wording.words))
    chances = topics.chances(words)
    unread = Question(**vars(wording), topic=None, chance=0)
    subject = _SUBJECT.match(wording.text)
    if subject and not (wording.components or wording.path or _WHOLE.fullmatch(name := subject[1].lower())):
        as_component = topics.chances(["@c" if word == name else word for word in wording.words])
        if as_component[0][0] == "state" and (name not in topics.vocabulary or chances[0][0] == "state"):
            return [replace(unread, strangers=(name,), topic="state", chance=1)]
    merged: dict[str, float] = {}
    for topic, chance in chances:
        meant = topic if wording.components or wording.strangers else _WITHOUT_A_COMPONENT.get(topic, topic)
        merged[meant] = merged.get(meant, 0) + chance
    likely = sorted(
        (pair for pair in merged.items() if pair[0] != NO_TOPIC and pair[1] >= _WORTH_ANSWERING),
        key=lambda pair: -pair[1],
    )[:2]
    if merged[NO_TOPIC] >= _DOUBTFUL or sum(chance for _, chance in likely) < _LIKELY:
        return [unread]
    return [replace(unread, words=words, topic=topic, chance=chance) for topic, chance in likely]
