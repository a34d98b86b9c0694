"""Finds what a question names: components, an endpoint, statuses, times and quoted text."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import groupby

from agents.engine.components import Components
from mcp_servers.knowledge.names import is_change_tool, unnumbered
from mcp_servers.knowledge.software import named

QUOTED = re.compile(r"""["“`]([^"“”`]{2,200})["”`]|(?<!\w)['‘]([^'‘’]{2,200})['’](?!\w)""")
_ENDPOINT = re.compile(
    r"(?i)(?:\b(GET|POST|PUT|PATCH|DELETE)(?:s? (?:requests )?(?:to|on|for))? +)?"
    r"(?<![\w/])(/[\w{}<>:*./-]*[\w}>*])"
)
_TIME = re.compile(
    r"(?i)\b(?:(since|after|from|between|before|until|to|and|at|by|around) )?(\d\d?:\d\d(?::\d\d)?)"
)
_LATELY = re.compile(
    r"(?i)\b(?:last|past|final) (\d+ ?|few |couple of |two |three |five |ten )?"
    r"(s|secs?|seconds?|m|mins?|minutes?|h|hours?)\b"
)
_STATUS = re.compile(r"(?i)(?<![\w:.])([2-5](?:\d\d|xx))(?:'?s)?(?![\w:%])")
_ADDRESS = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?![\w:]|\.\d)")
_WORD = re.compile(r"@[cpqst]|\w(?:[\w.:-]*\w)?|[%$]")
_CONTRACTIONS = (
    (r"\b(what|who|how|it|that|there|where|when)'?s\b", r"\1 is"),
    (r"\bcan'?t\b", "can not"),
    (r"(?<=\w)n't\b|(?<=\bis)nt\b|(?<=\bdo)nt\b|(?<=\bdid)nt\b", " not"),
    (r"'re\b", " are"),
    (r"'(?:s|m|ve|ll|d)\b", ""),
)
_SHORT = {"u": "you", "r": "are", "y": "why", "wat": "what", "wht": "what", "wen": "when", "ppl": "people"}
_SHORT |= {"b4": "before", "svc": "service", "svcs": "services", "errs": "errors", "err": "error"}
_NUMBERS = {"two": 2, "five": 5, "ten": 10, "couple of": 2}
_KINDS = {
    **dict.fromkeys(("db", "database", "databases"), "database"),
    "cache": "cache",
    **dict.fromkeys(("proxy", "lb", "balancer"), "proxy"),
    **dict.fromkeys(("broker", "queue"), "broker"),
}
_ASKING = re.compile(
    r"(?i)how|many|much|often|times?|number|of|count|lines?|logs?|logged|entries|messages?|hits?|any\w*|for|"
    r"with|the|an?|is(?:n't)?|are|was|were|do|does|did|has|have|can|could|you|we|i|me|it|that|there|in|word|"
    r"phrase|string|text|grep|search|look|find|see|seen|show\w*|up|appear\w*|occur\w*|mention\w*|"
    r"contain\w*|match\w*|say\w*|ever|all|please|pls|frequen\w+|instances|get|got|total"
)
_SUFFIX = re.compile(r"[-_]?(?:service|svc|server|api|app)$|^ts-")


@dataclass(frozen=True, kw_only=True)
class Wording:
    text: str
    words: tuple[str, ...]
    """In lower case. @c stands for a component, @p an endpoint, @s a status, @t a time and @q quoted text."""
    components: tuple[str, ...] = ()
    strangers: tuple[str, ...] = ()
    """What it names as a component, though the evidence has no such thing."""
    method: str = ""
    path: str = ""
    statuses: tuple[str, ...] = ()
    quoted: str = ""
    times: tuple[tuple[str, str], ...] = ()
    """Each clock time, after the word that leads to it."""
    address: str = ""
    """An IPv4 address that is no component."""
    lately: int = 0
    """The seconds in "the last five minutes"."""

    def has(self, pattern: str) -> bool:
        return bool(re.search(rf"(?<![\w@])(?:{pattern})(?!\w)", " ".join(self.words)))


def read_wording(text: str, components: Components, vocabulary: Collection[str] = ()) -> Wording:
    """A word of the vocabulary is never taken for a misspelt component."""
    quoted, endpoint = QUOTED.search(text), _ENDPOINT.search(QUOTED.sub("", text))
    marked = _ENDPOINT.sub(" @p ", QUOTED.sub(" @q ", text))
    times = tuple((word.lower(), time) for word, time in _TIME.findall(marked))
    marked = _TIME.sub(r"\1 @t", marked).lower()
    lately, statuses = _LATELY.search(marked), _STATUS.findall(_LATELY.sub("", marked))
    statuses += ["429"] * bool(not statuses and re.search(r"rate[- ]limited|throttled", marked))
    marked = _STATUS.sub("@s", _LATELY.sub("last 0 minutes", marked))
    for pattern, spelled in _CONTRACTIONS:
        marked = re.sub(pattern, spelled, marked)
    words, found, strangers = list[str](), list[str](), list[str]()
    for name in (name for name in components.names if "-" in name and name.replace("-", " ") in marked):
        marked = marked.replace(name.replace("-", " "), name)
    written = [_SHORT.get(word, word) for word in _WORD.findall(marked.replace("load balancer", "lb"))]
    for word, after in zip(written, [*written[1:], ""], strict=False):
        meant = list(_components_meant(word, components, word in vocabulary and after != "service"))
        found += meant
        strangers += [word] * (not meant and _is_software(word))
        words += ["@c"] if meant or word in strangers else re.sub(r"\d+", "0", word).split("-")
    return Wording(
        text=text,
        words=tuple(filter(None, words)),
        components=tuple(dict.fromkeys(found)),
        strangers=tuple(strangers),
        method=(endpoint[1] or "").upper() if endpoint else "",
        path=endpoint[2] if endpoint else "",
        statuses=tuple(statuses),
        quoted=(quoted[1] or quoted[2]) if quoted else "",
        times=times,
        address=next((one for one in _ADDRESS.findall(text) if one not in components.names), ""),
        lately=_seconds(lately) if lately else 0,
    )


def unquoted_text(question: str) -> str:
    """The text that a question about the logs looks for: its one run of words that do not ask."""
    runs = [" ".join(run) for asks, run in groupby(question.strip("?.! ").split(), _asks) if not asks]
    return runs[0] if len(runs) == 1 else ""


def with_path(text: str, endpoints: Iterable[str], unless: Collection[str] = ()) -> str:
    """Such as "are /orders failing" for "are orders failing"."""
    parts = {
        part.removesuffix("s"): part for one in endpoints for part in re.findall(r"(?<=/)[a-z]{4,}", one)
    }
    text = re.sub(r"(?i)\b(log|sign|check)(?:ging|ing)?[ -](in|out|up)\b", r"\1\2", text)
    if "login" in parts:
        parts.setdefault("signin", "login")
    for word in re.finditer(r"(?<![\w/])[A-Za-z]+", text):
        if word[0].lower() not in unless and (part := parts.get(word[0].lower().removesuffix("s"))):
            return f"{text[: word.start()]}/{part}{text[word.end() :]}"
    return text


def _asks(word: str) -> bool:
    return bool(_ASKING.fullmatch(word.strip(",:")))


def _seconds(lately: re.Match[str]) -> int:
    count = (lately[1] or "1").strip()
    unit = {"s": 1, "m": 60, "h": 3600}[lately[2][0]]
    return (int(count) if count.isdigit() else _NUMBERS.get(count, 3)) * unit


def _components_meant(word: str, components: Components, is_ordinary: bool) -> Iterator[str]:
    """By its domain, its name, its kind, its program, its name's stem or a slip of the finger."""
    known = {word: name for word, name in components.names.items() if not is_change_tool(name)}
    ours = sorted(set(known.values()) - components.witnesses)
    stems = {_SUFFIX.sub("", name.lower()): name for name in ours}
    if domains := [name for name in ours if word in name.split(".")[1:-1] and not is_ordinary]:
        yield domains[0]
    elif word in known:
        yield known[word]
    elif replicas := [name for name in ours if unnumbered(name) == word]:
        yield from replicas
    elif word in _KINDS:
        yield from (name for name in ours if (program := named(name)) and program.kind == _KINDS[word])
    elif _is_software(word):
        yield from (name for name in ours if named(name) is named(word))
    elif word == "exporter":
        yield from (name for name in sorted(components.witnesses) if word in name)
    elif (stem := _SUFFIX.sub("", word)) and stem in stems:
        yield stems[stem]
    elif len(word) > 3 and not is_ordinary:
        swapped = [one for one in stems if sorted(one) == sorted(stem)]
        yield from (stems[one] for one in swapped or get_close_matches(stem, stems, 1, 0.84))


def _is_software(word: str) -> bool:
    program = named(word)
    return bool(program and program.kind in _KINDS.values())
