import re

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from sre_tui.tui.repaint import Repaint

RUNS = st.lists(
    st.tuples(st.sampled_from(["", "1", "2;34"]), st.sampled_from(["a", "ab", " " * 9, "─", "日"]))
)
PAINTS = st.lists(st.tuples(st.integers(1, 2), st.integers(1, 6), RUNS), max_size=12)


def painted(output):
    """What a terminal would show."""
    cells, style, row, column = {}, "", 0, 0
    for y, x, codes, sign in re.findall(r"\x1b\[(\d+);(\d+)H|\x1b\[([\d;]*)m|(.)", output):
        if y:
            row, column = int(y), int(x)
        elif sign:
            for half in range(cell_len(sign)):
                cells[row, column] = style, sign, half
                column += 1
        else:
            style = "" if codes == "0" else codes
    return cells


@given(PAINTS)
def test_the_terminal_ends_up_showing_the_same(paints):
    writes = [
        f"\x1b[{row};{column}H"
        + "".join(f"\x1b[{style}m{text}\x1b[0m" if style else text for style, text in runs)
        for row, column, runs in paints * 2
    ]
    assert painted("".join(map(Repaint().trim, writes))) == painted("".join(writes))


def test_only_changes_and_other_sequences_are_sent():
    repaint = Repaint()
    frame = "\x1b[3;1H\x1b[2m│\x1b[0m{}\x1b[2m│\x1b[0m\n"
    whole = repaint.trim(frame.format("one"))
    assert repaint.trim(frame.format("two")) == "\x1b[3;2Htwo"
    assert repaint.trim("\x1b]52;c;eA==\a") == "\x1b]52;c;eA==\a"
    repaint.forget()
    assert repaint.trim(frame.format("one")) == whole
