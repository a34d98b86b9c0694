"""Builds the ARM64 folder that both the Runtime and the Lambda target run, with no Docker."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
SITE = HERE / "site"
BUNDLE = HERE / "build" / "bundle"
PYTHON = "3.13"
# The tightest of the limits: Lambda takes 250 MB unpacked, AgentCore 250 MB zipped and 750 MB unpacked.
MAX_BYTES = 250 * 10**6


def build() -> int:
    """Returns the bundle's size. A build that fails leaves no bundle that could be deployed."""
    shutil.rmtree(BUNDLE, ignore_errors=True)
    BUNDLE.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUNDLE.parent) as folder:
        draft = Path(folder, "bundle")
        install = [
            *(
                sys.executable,
                "-m",
                "uv",
                "pip",
                "install",
                "--quiet",
                "--link-mode=copy",
                f"--target={draft}",
            ),
            *("--python-platform=aarch64-manylinux_2_28", f"--python-version={PYTHON}"),
            *("--only-binary=:all:", "--no-binary=sre-tui", "--reinstall-package=sre-tui"),
            *("--constraints=constraints.txt", "."),
        ]
        if subprocess.run(install, cwd=HERE.parent).returncode:
            sys.exit("The bundle's packages could not be installed.")
        shutil.rmtree(draft / "bin")  # scripts that name this machine's Python
        shutil.copytree(SITE, draft, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        size = sum(path.stat().st_size for path in draft.rglob("*") if path.is_file())
        if size > MAX_BYTES:
            sys.exit(f"The bundle is {size / 1e6:.0f} MB, over the limit of {MAX_BYTES / 1e6:.0f} MB.")
        draft.rename(BUNDLE)
    return size


if __name__ == "__main__":
    print(f"{BUNDLE}: {build() / 1e6:.0f} MB unpacked, of {MAX_BYTES / 1e6:.0f} MB allowed")
