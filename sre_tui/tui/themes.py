"""Three palettes for the 16 colours that the widgets use.

The default is the terminal's own: it is right on light and dark backgrounds and costs the fewest bytes.
"""

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

TEXTUAL_NAMES = {"terminal": "ansi-dark", "dark": "dark", "light": "light"}


def _palette(colours: str) -> TerminalTheme:
    background, foreground, *normal = (Color.parse(f"#{colour}").rgb for colour in colours.split())
    return TerminalTheme(background, foreground, normal)


# Background, foreground, then black, red, green, yellow, blue, magenta, cyan and white.
DARK = _palette("14171c dde2e8 14171c ff7b72 6fcf84 e8bd57 6cb0ff d2a8ff 56d4dd dde2e8")
LIGHT = _palette("ffffff 14171c 14171c c4202b 17702f 8f5c00 0a5fcc 7a3fd0 0b7078 ffffff")

THEMES = [
    Theme(
        name=name,
        dark=palette is DARK,
        primary=palette.ansi_colors[4].hex,
        background=palette.background_color.hex,
        foreground=palette.foreground_color.hex,
    )
    for name, palette in (("dark", DARK), ("light", LIGHT))
]
