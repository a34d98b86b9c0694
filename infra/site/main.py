"""What AgentCore Runtime starts."""

import os
import sys
from pathlib import Path

from sre_tui.cli import main

if __name__ == "__main__":
    os.environ["SRE_TUI_CONFIG"] = str(Path(__file__).with_name("runtime.toml"))
    sys.argv[1:] = ["serve", "--agentcore", "--host", "0.0.0.0", "--port", "8080"]
    main()
