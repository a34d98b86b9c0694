"""Values of endless variety neither use up the templates nor hide a new error."""

import base64
import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_servers.analysis.logs.index import pattern_table
from mcp_servers.analysis.logs.index.families import Families, split
from mcp_servers.analysis.logs.parse.shapes import Shaped

HAN = [chr(code) for code in range(0x4E00, 0x5A00)]
NEEDLE = "ERROR ledger is off"


def word(chance, letters=string.ascii_lowercase, length=6):
    return "".join(chance.choices(letters, k=length))


def prose(chance):
    return "".join(word(chance) + chance.choice([" ", ", ", ". ", "! ", "'", "-"]) for _ in range(9))


def token(chance):
    return base64.b64encode(chance.randbytes(33)).decode()


CORPORA = {
    "base64": (lambda r: f"INFO sent {token(r)} on", NEEDLE),
    "Cyrillic": (lambda r: f"INFO заказ {word(r, 'бвгджзиклп')} принят", NEEDLE),
    "quoted text": (lambda r: f'INFO posted comment="{prose(r)}" ok', NEEDLE),
    "JSON text": (lambda r: json.dumps({"level": "info", "msg": "posted", "text": prose(r)}), NEEDLE),
    "no levels": (lambda r: f"app: {word(r)} {word(r)} {word(r)}", "app: ledger is corrupt"),
    "Chinese": (
        lambda r: f"{'ERROR' if r.random() < 0.03 else 'INFO'} 用户{word(r, HAN, 3)}登录",
        "ERROR 账本校验和不匹配",
    ),
}


@pytest.mark.parametrize("name", CORPORA)
def test_the_new_error_is_the_one_strong_finding(logs, monkeypatch, name):
    monkeypatch.setattr(pattern_table, "MAX_PATTERNS", 2000)
    (message, needle), chance = CORPORA[name], random.Random(1)
    lines = [f"{logs.at(n // 3):%Y-%m-%d %H:%M:%S},000 {message(chance)}" for n in range(6000)]
    logs.write("shop.log", lines, logs.lines(range(1800, 2000, 10), needle))
    result = logs("new_patterns")
    assert [(f.count, f.time) for f in result.findings if f.strength > 0.5] == [(20, logs.at(1800))]
    assert result.problems == ()


def test_free_text_is_kept_when_it_is_the_message(logs):
    chance = random.Random(1)
    lines = [json.dumps({"level": "error", "text": prose(chance)}) for _ in range(300)]
    logs.write("shop.log", lines, [json.dumps({"level": "error", "text": "ledger is off"})] * 20)
    assert logs.patterns()[0].summary == "20 like: ledger is off"


def test_a_token_is_one_slot_and_a_long_name_is_not():
    names = b"FeatureFlagService/GetFlagByName NETWORK_ERROR-connection_was_reset"
    assert Shaped(names + b" " + token(random.Random(1)).encode() + b"\n", True).shapes == [names + b" 0"]


@given(
    st.lists(st.lists(st.sampled_from(["a", "é", "error", "longerthaneight", ""]), max_size=4), min_size=1)
)
def test_shapes_that_are_blanked_alike_have_one_key(lines):
    families, chance = Families(), random.Random(1)
    for family, words in split([f"a {word(chance)} a".encode() for _ in range(64)]):
        families.note(family, words, "")
    shapes = [b"a one a", b"a two a", *(" ".join(line).encode() for line in lines)]
    keys = [families.key(*parts) or shape for shape, parts in zip(shapes, split(shapes), strict=True)]
    blanked = families.blanked(shapes)
    assert blanked[0] == blanked[1]
    assert len(set(zip(blanked, keys, strict=True))) == len(set(blanked))


@pytest.mark.parametrize(("first", "is_news"), [(1500, True), (0, False)])
def test_many_errors_that_each_come_once_count_together(logs, first, is_news):
    chance = random.Random(1)
    words = ["".join(chance.choices("bcdfglmnprstaeiou", k=7)) for _ in range(2000)]
    errors = [
        logs.lines([second], f"ERROR {' '.join(chance.sample(words, 3 + second % 7))}")[0]
        for second in range(first, 1800, 10)
    ]
    logs.write("shop.log", logs.routine(), errors)
    assert any(one.strength >= 0.5 for one in logs("new_patterns").findings) is is_news
