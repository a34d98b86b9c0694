"""Ranks 10,000 series of 1,440 points, one of which shifts, as a whole process.

Usage: python -m benchmarks.metrics
"""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import SRE_TUI, own_home, side_by_side

_METRICS = ("latency_p99", "error_rate", "cpu_percent", "requests", "memory_bytes")
_LEVELS = (120, 0.02, 30, 900, 4e8)


def write_table(path: Path, series: int = 10_000, points: int = 1440) -> str:
    """Noise on a daily swell. Returns the component that turns slow."""
    swell = 1 + 0.15 * np.sin(np.linspace(0, 2 * np.pi, points))[:, None]
    values = (
        np.random.default_rng(1).lognormal(0, 0.12, (points, series)) * swell * np.resize(_LEVELS, series)
    )
    culprit = series // 3 // len(_METRICS)
    values[-40:, culprit * len(_METRICS)] *= 9
    names = [f"service-{n // len(_METRICS)}/{_METRICS[n % len(_METRICS)]}" for n in range(series)]
    table = np.column_stack((1773446400 + 60 * np.arange(points), values))
    np.savetxt(path, table, ["%d"] + ["%.5g"] * series, ",", header=",".join(["time", *names]), comments="")
    return f"service-{culprit}"


@own_home()
def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        culprit = write_table(path := Path(folder, "metrics.csv"))
        (run,) = side_by_side([SRE_TUI, "investigate", "--from", path, "--format", "json"], rounds=3)
        first = json.loads(run.output)["causes"][0]["component"]
        print(f"ranked in {run.seconds:.2f} s (target 5), {run.megabytes:.0f} MB, right: {first == culprit}")


if __name__ == "__main__":
    main()
