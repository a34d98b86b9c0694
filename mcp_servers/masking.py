"""The one masker: secrets and terminal control characters never leave a server.

A secret is known by its shape or by the words that introduce it. Quotes and line breaks inside it are kept,
so masked JSON still parses and a masked command is still quoted. Every repetition in a pattern is bounded or
consumes what it scans, which keeps the time linear.
"""

import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

MASK = "***"

Span = tuple[int, int]

_COLOUR = re.compile(r"(?:\x1b\[|\x9b)[0-9;:]{0,64}[mK]|\r(?=\n|\Z)")
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_MAX_PASSES = 8
_BASE64 = (string.ascii_letters + string.digits + "+/=").encode()
_OUTLINE = bytes(
    ord("#") if byte in _BASE64 else byte if byte == ord("\n") else ord(" ") for byte in range(256)
)

# Pieces of patterns. A quote may be escaped by layers of JSON, or be a single quote within single quotes.
_QUOTE = r"""(?:'"'"'|(?:\\(?:\\\\(?:\\{4})?)?)?["'])"""
_GAP = r"(?:[ \t]|\\{1,4}u001b\[[0-9;]{0,16}m){0,40}+"
_BREAK = r"(?:\s|\\{1,4}[nr])"
_ENDS_JSON_STRING = (
    r"""\s{0,99}+(?:[,:]\s{0,99}+(?:["\\{\[\d-]|true|false|null)|[}\]]\s{0,99}+(?:[,}\]"\\]|\Z)|\Z)"""
)
_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])pass|(?:db|user|admin|root|store|key|smtp|require)pass|pwd|[_.-]pw"
_KEY_KINDS = (
    "api|app|access|account|auth|client|encryption|hmac|licen[cs]e|master|private|secret|signing|subscription"
)
_NAME = (
    rf"(?:(?P<password>{_PASSWORD})|secret|token|credentials?|authorization|[_.-]auth|(?:{_KEY_KINDS})[_ .-]?key|(?-i:_KEY))"
    r"(?:[_.-]?(?:value|string|hash|data|base(?:64)?|b64|plain|confirm(?:ation)?|old|new|prod|\d{1,2}))?"
)

_PIECES = re.compile(r"""(\\++["']?|["']|\n[ \t]*)""")
_OPENING = re.compile(rf"(?:\[ ?|[bu]|Some\()?(?P<quote>{_QUOTE}|`)")
_NOT_AN_OPENING = re.compile(rf"\s|{_ENDS_JSON_STRING}")
_QUOTE_OR_BREAK = re.compile(r"""'"'"'|\\++["']?|["'`\n]""")
_STRING_END = re.compile(_ENDS_JSON_STRING)
_SCHEME = re.compile(
    r"(?i)(?:bearer|basic|token|digest|negotiate|ntlm|api-?key|splunk|bot|ssws|oauth) +(?=\S)"
)
_INSIDE = r"""'"'"'(?=\w)|\\++(?![nrt"'])|\\*+["'](?=\w)"""
_BARE_VALUE = re.compile(
    rf"""(?:[^\s"'\\,;&<)\]}}]|{_INSIDE}|<(?!/)|[,;&](?![\w .-]{{1,40}}[=:]|[\s"'\\]|\Z)"""
    rf"""|[)\]}}](?![\s"'\\,;.:)\]}}]|\Z))++"""
)
_REST_OF_LINE = re.compile(rf"""(?:[^\n"'\\]|{_INSIDE})++""")
_NUMBER = re.compile(r"-?\d[\d.eE+-]*+(?=\s{0,99}+(?:[,}\]]|\Z))")
_STRUCTURE = re.compile(
    r"""[{\[(](?:[\s"'\\{\[\]})]|\Z|\w{1,40}[=:])|[|>][+-]?(?:\s|\Z)|map\[|&?[A-Z][A-Za-z]{1,40}\{"""
)
_REFERENCE = re.compile(
    r"\$[{(]|\{\{|arn:aws|~?\.{0,2}/(?:etc|var|run|home|root|tmp|usr|opt|mnt|srv|app|data|Users|secrets?|\.\w{1,20})\b"
)
_STAND_IN = re.compile(
    r"\*+|A[KS]IA\*{3}\w{4}|<[\w .-]{1,40}>?|\$[A-Z_][A-Z_0-9]*|%[sv]|\$\d|[?/-]?"
    r"|(?i:\W?(?:redacted|filtered|masked|hidden(?:_due\w+)?|null|nil|none|undefined|true|false|yes|no)\W?)"
)
_VERDICT = re.compile(
    r"(?i)(?:invalid|incorrect|wrong|missing|empty|unset|expired|required|revoked|unknown|unauthori[sz]ed|forbidden"
    r"|denied|failed|failure|error|mismatch|malformed|ok|valid|set|changed|updated|rotated|accepted|rejected|enabled"
    r"""|disabled|timeout|eof)(?=[.:,;)]?(?:[\s"'\\]|\Z))"""
    r"|(?:not|is|was|has|must|does|cannot|can't|could|too|the|an?|unable|unexpected|permission|access|connection"
    r"|context|timed|authentication|user|please|dial|open|read|rpc) (?![\w.-]{1,40}=)[\w/]"
)
_SENTENCE = re.compile(
    r"""[A-Za-z][a-z]{0,14} [A-Za-z"'\\/]{1,20}(?![\w=])|[A-Za-z][\w.]{0,80}: |\S{1,80} not found"""
)
_KEY_START = re.compile(r"[\w.-]{0,60}\Z")
_NOT_A_SECRET = re.compile(
    r"(?i)(?:(?:next|page|continuation|pagination|forward|backward|sequence|request|idempotency|cancellation|sync"
    r"|unexpected|window|activity)[_-]?token|clientToken|(?:pull|existing|tls)[_-]?secret|(?:primary|partition|sort|routing|cache|public|object|s3|hash|range)_key|OLDPWD)\Z"
)
_WORDS = re.compile(r"[a-z]{4,}")


def mask(text: str) -> str:
    """Text that is safe to show, store and send. Masking it again changes nothing."""
    if not text.isprintable():
        text = _CONTROL.sub("\ufffd", _COLOUR.sub("", text))
    for _ in range(_MAX_PASSES):  # hiding one secret can change how the text around it reads
        before, cues = text, _cues_in(text)
        if cues:
            for rule in _RULES:
                if not cues.isdisjoint(rule.cues):
                    text = rule.apply(text)
        if text == before:
            break
    return text


def _cues_in(text: str) -> set[str]:
    lowered = text.lower()
    outline = (b"\n" + text.encode()).translate(_OUTLINE).decode()
    runs = [cue for cue in _RUN_CUES if cue in outline]
    return {*runs, *(cue for cue in _WORD_CUES if cue in lowered)} if runs or len(text) > 5 else set()


def _hidden(secret: str) -> str:
    """The mask, around whatever quotes and line breaks the secret holds."""
    kept = [piece for piece in _PIECES.findall(secret) if not piece.endswith("\\")]
    if not kept:
        return MASK
    opens, closes = secret.startswith(kept[0]), secret.endswith(kept[-1])
    return MASK * (not opens) + MASK.join(kept) + MASK * (not closes)


def _shape(match: re.Match[str]) -> Span | None:
    secret = match["secret"]
    return None if _STAND_IN.fullmatch(secret) or _REFERENCE.match(secret) else match.span("secret")


def _random(match: re.Match[str]) -> Span | None:
    """The secret, if it reads like random bytes and unlike a long name, a path or a hex digest."""
    secret = match["secret"]
    upper, lower = sum(map(str.isupper, secret)), sum(map(str.islower, secret))
    in_words = sum(map(len, _WORDS.findall(secret)))
    random = min(upper, lower) * 10 > len(secret) > max(in_words * 2, secret.count("/") * 7)
    return match.span("secret") if random else None


def _value(match: re.Match[str]) -> Span | None:
    """The value that follows a match."""
    text, start = match.string, match.end()
    name_quote = match.groupdict().get("closed")
    if opening := _OPENING.match(text, start):
        start = opening.end()
        if opening["quote"] != name_quote and _NOT_AN_OPENING.match(text, start):
            return None  # the quote closes the string that the name is in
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


def _closing(text: str, start: int, quote: str) -> int:
    """Where a quoted value ends: at its own quote, at the end of a string around it, or with the line."""
    for found in _QUOTE_OR_BREAK.finditer(text, start):
        mark = found[0]
        if mark in (quote, "\n"):
            return found.start()
        if mark[-1] == quote[-1] and len(mark) % (2 * len(quote)):  # escaped no deeper than the opening
            return found.start()
        if mark[-1] == '"' != quote[-1] and _STRING_END.match(text, found.end()):
            return found.start()
    return len(text)


def _assigned(match: re.Match[str]) -> Span | None:
    """The value of a sensitive name, unless the name is a word in a sentence, a path or an ARN."""
    text = match.string
    key = _KEY_START.search(text, max(match.start() - 60, 0), match.start())
    assert key is not None
    if _NOT_A_SECRET.search(text, key.start(), match.end("name")):
        return None
    if match["sign"] != ":" or match["closed"]:
        return _value(match)
    preceding = text[max(key.start() - 40, 0) : key.start()]
    if preceding.endswith("/") or (preceding.endswith(":") and match.end() == match.end("sign")):
        return None
    starts_line = not preceding.rpartition("\n")[2].strip(" \t-")
    in_prose = not (match["password"] or key[0].endswith("_"))
    if in_prose and _SENTENCE.match(text, match.end()) and not _SCHEME.match(text, match.end()):
        return None
    span = _value(match)
    if span and starts_line and match["password"] and span[0] == match.end():  # YAML: it may hold spaces
        rest = _REST_OF_LINE.match(text, span[0])
        return span[0], max(span[1], rest.end() if rest else 0)
    return span


@dataclass(frozen=True)
class _Rule:
    cues: tuple[str, ...]
    """Lower-case text, or a run of base64 drawn as #, that any match holds. Far cheaper to find than the pattern."""
    pattern: str
    locate: Callable[[re.Match[str]], Span | None] = _shape

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def apply(self, text: str) -> str:
        return "".join(self._pieces(text)) if self._compiled.search(text) else text

    def _pieces(self, text: str) -> Iterator[str]:
        copied = position = 0
        while match := self._compiled.search(text, position):
            position = match.end()
            if span := self.locate(match):
                start, end = span
                # A bare JSON number has to become a string.
                quote = (match.groupdict().get("closed") or "") if start == match.end() else ""
                yield text[copied:start] + quote + _hidden(text[start:end]) + quote
                copied, position = end, max(end, position)
        yield text[copied:]


def _word(*prefixes: str) -> str:
    """A pattern for a prefix that starts a word, or follows \\n or %20. The literal leads, which is faster."""
    forms = (rf"{p}(?:(?<![A-Za-z0-9\\]{p})|(?<=\\[nrt]{p})|(?<=%\w\w{p}))" for p in map(re.escape, prefixes))
    return f"(?:{'|'.join(forms)})"


_NAME_CUES = ("pass", "pw", "secret", "token", "credential", "auth", "key")
_VENDOR_PREFIXES = (
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "glsa_", "glc_",
    "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-", "xapp-", "sk_live_", "sk_test_", "rk_live_", "rk_test_",
    "whsec_", "sk-", "AIza", "ya29.", "GOCSPX-", "SG.", "npm_", "pypi-", "hf_", "hvs.", "hvb.", "dop_v1_",
    "dckr_pat_", "shpat_", "shpss_", "sq0atp-", "sq0csp-", "NRAK-", "sntrys_", "lin_api_", "ATATT", "ABSK",
    "AGE-SECRET-KEY-", "tskey-", "gsk_", "pul-", "PMAK-",
)  # fmt: skip
_PROGRAM_FLAGS = (
    r"(?:mysql\w{0,8}|mariadb)\b[^\n|;]{0,200}? -p(?=\S)|sshpass -p ?|redis-cli\b[^\n|;]{0,200}? -a "
    r"|(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?) (?:[^\n|;]{0,200}? )?-p "
)
_PAIR_VALUE = rf"(?:parameter)?value(?P<closed>{_QUOTE})?[ \t]{{0,9}}[:=][ \t]{{0,9}}"

_RULES = (
    _Rule(
        ("private key",),
        rf"PRIVATE KEY(?: BLOCK)?-----{_BREAK}{{0,80}}+(?P<secret>(?:{_BREAK}{{0,80}}+"
        r"(?:(?:Proc-Type|DEK-Info|Version): [\w,. -]{1,80}+|(?:[A-Za-z0-9+/=]|\\/){16,}+"
        rf"|[A-Za-z0-9+/=*]++(?={_BREAK}{{0,80}}+(?:-----END|=\w{{4}}|\Z))))++)",
    ),
    _Rule(
        ("akia", "asia"),
        rf"{_word('AKIA', 'ASIA')}(?P<secret>[A-Z0-9]{{12,13}})(?=[A-Z0-9]{{4}}(?![A-Za-z0-9]))",
    ),
    _Rule(("eyj",), rf"(?P<secret>{_word('eyJ')}[\w+/-]{{12,}}+(?:\.[\w+/-]++)*+=*)"),
    _Rule(
        ("#" * 10,),
        f"{_word(*_VENDOR_PREFIXES)}"
        r"(?=[\w-]{0,60}?(?:[A-Za-z0-9]{16}|[a-z][A-Z\d]{1,9}[a-z]))(?P<secret>[\w-]{10,}+(?:[.+/][\w-]{6,}+)*+=*)",
    ),
    _Rule(
        ("hook", "api.telegram"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
        r"|office\.com/webhook\w{0,4}/|hooks\.zapier\.com/hooks/|api\.telegram\.org/bot)(?P<secret>[\w/@:%-]{8,}+)",
    ),
    _Rule(
        ("@",),
        r""":\\?/\\?/[^\s:/"\[]{0,128}+:(?!\d{1,5}[/?,\\])"""
        r"""(?P<secret>(?:(?!://)[^\s"@]){1,2000}+(?:@(?:[^\s"@/?,]{0,128}+|[^\s"@.:=,]{1,40}+)(?=@))*+)@""",
    ),
    _Rule(("@",), r"://(?=[a-zA-Z_-]{0,64}\d)(?P<secret>[\w-]{20,}+)@"),
    _Rule(("@tcp(", "@unix("), r"""\w:(?P<secret>[^\s:"]{1,128}?)@(?:tcp|unix)\("""),
    _Rule(("jdbc:oracle",), r"""jdbc:oracle:\w{1,8}:\w{1,64}/(?P<secret>[^\s@"]{1,128})@"""),
    _Rule(
        ("cookie",),
        rf"""(?i)cookie(?:{_QUOTE})?[ \t]?[:=][ \t]?\[?(?:{_QUOTE})?[\w.-]{{1,80}}=(?P<secret>{_REST_OF_LINE.pattern})""",
    ),
    _Rule(
        _NAME_CUES,
        rf"(?i)(?P<name>{_NAME}|(?<=[\"'])auth)(?P<closed>{_QUOTE})?\]?{_GAP}(?P<sign>=>|:=|=(?!=)|:(?!:)){_GAP}",
        _assigned,
    ),
    _Rule(
        ("value",),
        rf"(?i){_NAME}(?:{_QUOTE})?(?:,|: ?\{{)?{_BREAK}{{0,80}}+(?:{_QUOTE})?(?<=[\s,\"']){_PAIR_VALUE}",
        _value,
    ),
    _Rule(
        ("value",),
        rf"""(?i)value{_QUOTE}: ?{_QUOTE}(?P<secret>(?:[^"'\\\n]|\\++(?!["'])){{1,2000}}+){_QUOTE},{_BREAK}{{0,80}}+"""
        rf"{_QUOTE}(?:name|key){_QUOTE}: ?{_QUOTE}[\w.-]{{0,60}}?{_NAME}{_QUOTE}",
    ),
    _Rule(
        ("</",),
        rf"""(?i){_NAME}(?:</\w{{1,20}}>\s{{0,80}}<value|(?: [\w:]{{1,20}}={_QUOTE}[^"'<>]{{0,200}}+["']){{0,3}})>(?:<!\[CDATA\[)?"""
        r"""(?P<secret>(?:[^<\n"\]]|\](?!\]>)){1,4000}+)(?:\]\]>)?</""",
    ),
    _Rule(
        (": |", ": >"),
        rf"(?i){_NAME}: [|>][+-]?\n(?P<indent> {{1,80}}+)(?P<secret>(?!-----)[^\n]++(?:\n(?P=indent)[^\n]*+)*+)",
    ),
    _Rule(
        _NAME_CUES,
        rf"(?i)(?<![\w-])--?(?!no-|ask-|with-)[\w-]{{0,40}}?{_NAME}(?: {{1,9}}+(?!-)|{_QUOTE}, ?(?={_QUOTE}[^-]))"
        r"|\b(?:aws_secret_access_key|aws_session_token|requirepass|masterauth) {1,40}+(?![=:])",
        _value,
    ),
    _Rule(("mysql", "mariadb", "sshpass", "redis-cli", " login ", "mongo"), _PROGRAM_FLAGS, _value),
    _Rule(
        ("curl",),
        rf"curl\b[^\n|;]{{0,300}}? (?:-u ?|--user[ =]|--proxy-user )(?:{_QUOTE})?[\w.@-]{{0,80}}:",
        _value,
    ),
    _Rule(
        ("password", "identified"),
        rf"(?i)(?:identified (?:with \w{{1,40}} )?(?:by|as) |\bpassword(?: is| to)?[ (])(?={_QUOTE})"
        r"|(?-i:IDENTIFIED BY )(?!PASSWORD|RANDOM)|\bpassword (?:is |was )?(?=(?![\d(\[])[^\s\d\"'=:]{1,40}+\d\S{2}|[a-z]{5,40}+\d)",
        _value,
    ),
    _Rule(
        ("bearer",),
        r"(?i)bearer(?: |%20)(?![a-z-]{1,19}(?![\w.+/=~-])|[a-z]{1,19}\.(?!\w))(?P<secret>[\w.+/~-]{6,}+=*)",
    ),
    _Rule(
        ("basic ", "token ", "key "),
        rf"(?i)(?:basic|token|key) (?:is )?(?:{_QUOTE})?(?P<secret>[\w+/-]{{16,}}+=*)",
        _random,
    ),
    _Rule(
        ("sig", "key=", "code=", "sess", "jwt="),
        r"(?i)(?:signature|[?&](?:sig|key|code)|jwt|(?:jsession|phpsess)id)=(?P<secret>[\w%+/.~-]{16,}+=*)",
    ),
    _Rule(("%3d",), rf"(?i){_NAME}%3D(?P<secret>(?:[\w.~+-]|%(?!26))++)"),
    # With nothing to introduce them: an AWS secret key (40), a line of a private key (64, 70), a session token.
    _Rule(
        ("#" * 40,),
        r"(?:(?<![\w+/\\.-])|(?<=\\n))(?=[A-Za-z0-9+/=]{40})"
        r"(?P<secret>[A-Za-z0-9+/]{100,}+=*|[A-Za-z0-9+/=]{70}|[A-Za-z0-9+/=]{64}|[A-Za-z0-9+/]{40})(?![\w+/=-])",
        _random,
    ),
    # The last, shorter line of a private key.
    _Rule(
        ("\n" + "#" * 12, "  " + "#" * 12),
        r"(?m)^[ \t]{0,40}+(?P<secret>(?:[A-Za-z0-9+/]{4}){2,17}[A-Za-z0-9+/=]{3}=|(?:[A-Za-z0-9+/]{4}){6,17})$",
        _random,
    ),
)
_RUN_CUES = {cue for rule in _RULES for cue in rule.cues if "#" in cue}
_WORD_CUES = {cue for rule in _RULES for cue in rule.cues} - _RUN_CUES
