"""Given a pattern's match, finds where the secret lies, or that there is none."""

import re

MASK = "***"

Span = tuple[int, int]

QUOTE = r"""(?:'"'"'|(?:\\(?:\\\\(?:\\{4})?)?)?["'])"""
"""Plain, escaped by up to three layers of JSON, or a single quote within a shell's single quotes."""
_INSIDE_A_WORD = r"""'"'"'(?=\w)|\\++(?![nrt"'])|\\*+["'](?=\w)"""
REST_OF_LINE = re.compile(rf"""(?:[^\n"'\\]|{_INSIDE_A_WORD})++""")

_AFTER_JSON_STRING = re.compile(
    r"\s{0,99}+(?:"
    r"""[,:]\s{0,99}+(?:["\\{\[\d-]|true|false|null)"""
    r"""|[}\]]\s{0,99}+(?:[,}\]"\\]|\Z)|\Z)"""
)
_KEPT = re.compile(r"""\\++["']?|["']|\n[ \t]*""")
_OPENING = re.compile(rf"(?:\[ ?|[bu]|Some\()?(?P<quote>{QUOTE}|`)")
_QUOTE_OR_BREAK = re.compile(r"""'"'"'|''(?=\w)|\\++["']?|["'`\n]""")
_SCHEME = re.compile(r"(?i)\[?(?:bearer|basic|token|digest|negotiate|ntlm|api-?key|splunk|bot|oauth) +(?=\S)")
_NUMBER = re.compile(r"-?\d[\d.eE+-]*+(?=\s{0,99}+(?:[,}\]]|\Z))")
# A password may hold punctuation, so a separator ends it only where another field or a space follows.
_BARE_VALUE = re.compile(
    rf"""(?:[^\s"'\\,;&<)\]}}]|{_INSIDE_A_WORD}|<(?!/)"""
    r"""|[,;&](?![\w .-]{1,40}[=:]|[\s"'\\]|\Z)"""
    r"""|[)\]}](?![\s"'\\,;.:)\]}]|\Z))++"""
)

# What stands after a sensitive name and is no secret.
_STRUCTURE = re.compile(
    r"""[{\[(](?:[\s"'\\{\[\]})]|\Z|\w{1,40}[=:])|[|>][+-]?(?:\s|\Z)|map\[|&?[A-Z][A-Za-z]{1,40}\{"""
)
_REFERENCE = re.compile(
    r"\$[{(]|\{\{|arn:aws"
    r"|~?\.{0,2}/(?:etc|var|run|home|root|tmp|usr|opt|mnt|srv|app|data|path|Users|secrets?|\.\w{1,20})\b"
)
_STAND_IN = re.compile(
    r"\*+|A[KS]IA\*{3}\w{4}(?:/[\w/-]{1,80}aws4_request)?|AWS4-HMAC-SHA256"
    r"|<[\w .-]{1,40}>?|\$[A-Z_][A-Z_0-9]*|%[sv]|\$\d|\W?"
    r"|(?i:\W?(?:redacted|filtered|masked|hidden(?:_due\w+)?|null|nil|none|undefined|true|false|yes|no)\W?)"
)
_VERDICT = re.compile(
    r"(?i)(?:invalid|incorrect|wrong|missing|empty|unset|expired|required|revoked|unknown|unauthori[sz]ed"
    r"|forbidden|denied|failed|failure|mismatch|malformed|ok|valid|set|changed|updated|rotated|accepted"
    r"|rejected|enabled|disabled|timeout|eof|error|(?-i:[A-Za-z.]{1,80}(?:Exception|Error)))"
    r"""(?=[.:,;)]?(?:[\s"'\\]|\Z))"""
    r"|(?:not|is|was|has|must|does|cannot|can't|could|too|the|an?|unable|unexpected|permission|access"
    r"|connection|context|timed|authentication|user|please|dial|open|read|rpc) (?![\w.-]{1,40}=)[\w/]"
)
_SENTENCE = re.compile(
    r"""(?:[A-Za-z][a-z]{0,14}|[A-Z]{2,5}) [A-Za-z"'\\/]{1,20}(?![\w=])"""
    r"|[A-Za-z][\w.]{0,80}: |\S{1,80} not found"
)
_HARMLESS_NAME = re.compile(
    r"(?i)(?:(?:next|page|continuation|pagination|forward|backward|sequence|request|idempotency|cancellation"
    r"|sync|unexpected)[_-]?token|clientToken|(?:pull|existing|tls)[_-]?secret|OLDPWD"
    r"|(?:primary|partition|sort|routing|cache|public|object|s3|hash|range)_key)\Z"
)
# A tally of tests or tokens, and a Kubernetes Secret's namespace and name.
_HARMLESS_PAIR = re.compile(
    r"""(?i:pass|token)[=:] ?\d{1,3}(?![^\s,;"])"""
    r"""|[sS]ecret[=:] ?\\?"?[a-z][a-z-]{1,62}/[a-z][a-z\d.-]{1,80}(?![^\s,;"\\])"""
)
_NAME_START = re.compile(r"[\w.-]{0,60}\Z")
_WORDS = re.compile(r"[a-z]{4,}")


def hidden(secret: str) -> str:
    """The mask, around the secret's quotes and line breaks: JSON still parses, a command is still quoted."""
    kept = [piece for piece in _KEPT.findall(secret) if not piece.endswith("\\")]
    if not kept:
        return MASK
    opens, closes = secret.startswith(kept[0]), secret.endswith(kept[-1])
    return MASK * (not opens) + MASK.join(kept) + MASK * (not closes)


def matched(match: re.Match[str]) -> Span | None:
    """The group named secret."""
    secret = match["secret"]
    return None if _STAND_IN.fullmatch(secret) or _REFERENCE.match(secret) else match.span("secret")


def matched_if_random(match: re.Match[str]) -> Span | None:
    """The group named secret, if it reads like random bytes and unlike a name, a path or a hex digest."""
    secret = match["secret"]
    upper, lower = sum(map(str.isupper, secret)), sum(map(str.islower, secret))
    in_words = sum(map(len, _WORDS.findall(secret)))
    random = min(upper, lower) * 10 > len(secret) > max(in_words * 2, secret.count("/") * 7)
    return match.span("secret") if random else None


def following(match: re.Match[str]) -> Span | None:
    """The value after the match, quoted or bare. A group named closed is the quote that ended its name."""
    text, start = match.string, match.end()
    name_quote = match.groupdict().get("closed")
    if opening := _OPENING.match(text, start):
        start = opening.end()
        closes_instead = text[start : start + 1].isspace() or _AFTER_JSON_STRING.match(text, start)
        if closes_instead and opening["quote"] != name_quote:  # as in "enter password:",
            return None
    if scheme := _SCHEME.match(text, start):
        start = scheme.end()
    if _REFERENCE.match(text, start):
        return None
    if opening:
        end = _closing(text, start, opening["quote"])
    elif _STRUCTURE.match(text, start) or _VERDICT.match(text, start):
        return None
    else:
        bare = (name_quote and _NUMBER.match(text, start)) or _BARE_VALUE.match(text, start)
        end = bare.end() if bare else start
    return None if _STAND_IN.fullmatch(text, start, end) else (start, end)


def assigned(match: re.Match[str]) -> Span | None:
    """The value of a sensitive name, unless the name is a word in a sentence, a path or an ARN."""
    text = match.string
    prefix = _NAME_START.search(text, max(match.start() - 60, 0), match.start())
    assert prefix is not None
    start = prefix.start()
    if _HARMLESS_NAME.search(text, start, match.end("name")) or _HARMLESS_PAIR.match(text, start):
        return None
    if match["sign"] != ":" or match["closed"]:
        return following(match)
    preceding = text[max(start - 40, 0) : start]
    if preceding.endswith("/") or (preceding.endswith(":") and match.end() == match.end("sign")):
        return None
    may_be_prose = not (match["password"] or prefix[0].endswith("_"))
    if may_be_prose and _SENTENCE.match(text, match.end()) and not _SCHEME.match(text, match.end()):
        return None
    span = following(match)
    starts_line = not preceding.rpartition("\n")[2].strip(" \t-")
    if span and starts_line and match["password"] and span[0] == match.end():  # in YAML it may hold spaces
        rest = REST_OF_LINE.match(text, span[0])
        return span[0], max(span[1], rest.end() if rest else 0)
    return span


def _closing(text: str, start: int, quote: str) -> int:
    """Where a quoted value ends: at its own quote, at the end of a string around it, or with the line."""
    for found in _QUOTE_OR_BREAK.finditer(text, start):
        mark = found[0]
        if mark in (quote, "\n"):
            return found.start()
        if mark[-1] == quote[-1] and len(mark) % (2 * len(quote)):  # escaped no deeper than the opening
            return found.start()
        if mark[-1] == '"' != quote[-1] and _AFTER_JSON_STRING.match(text, found.end()):
            return found.start()
    return len(text)
