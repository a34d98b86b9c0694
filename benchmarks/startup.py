"""Help and a whole headless scenario, beside the imports that they cannot avoid.

Usage: python -m benchmarks.startup
"""

import sys

from benchmarks.measure import SRE_TUI, own_home, side_by_side


@own_home()
def main() -> None:
    for what, arguments, library in (
        ("--help", ["--help"], "typer"),
        ("scenario", ["replay", "stripe-outage"], "mcp"),
    ):
        ours, floor = side_by_side([SRE_TUI, *arguments], [sys.executable, "-c", f"import {library}"])
        ratio = f"{ours.seconds / floor.seconds:.2f}x import {library}'s {floor.seconds:.3f} s (target 3x)"
        print(f"{what}: {ours.seconds:.3f} s, {ratio}, {ours.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
