"""A crowded host beside a headless scenario, and ten distant hosts beside one. Needs root, for namespaces.

Usage: python -m benchmarks.host
"""

import json
import sys

from benchmarks.measure import SRE_TUI, own_home, side_by_side
from benchmarks.sandbox import Sandbox, missing

PROCESSES, SOCKETS, HOSTS, ROUND_TRIP = 2000, 20_000, 10, 0.1

CROWD = f"""
ulimit -n {SOCKETS // 10 + 100}
for port in $(seq 8000 8009); do $PYTHON - $port <<'END' &
import socket, sys, time
address = "127.0.0.1", int(sys.argv[1])
server = socket.create_server(address)
held = [(socket.create_connection(address), server.accept()) for _ in range({SOCKETS // 20})]
time.sleep(900)
END
done
for n in $(seq {PROCESSES}); do sleep 900.$n & done
until [ $(ss -Htn | wc -l) -ge {SOCKETS} ]; do sleep 0.5; done
"""
# This kernel may have no netem, so a relay holds each chunk back for half of the round trip.
_DISTANCE = f"""
$PYTHON - <<'END' &
import asyncio

async def relay(reader, writer):
    loop = asyncio.get_running_loop()
    while chunk := await reader.read(2**16):
        loop.call_later({ROUND_TRIP / 2}, writer.write, chunk)
    loop.call_later({ROUND_TRIP / 2}, writer.close)

async def connect(reader, writer):
    await asyncio.sleep({ROUND_TRIP})
    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", 22)
    await asyncio.gather(relay(reader, far_writer), relay(far_reader, writer), return_exceptions=True)

async def main():
    await (await asyncio.start_server(connect, "127.0.0.1", 2222)).serve_forever()

asyncio.run(main())
END
echo 'Port 2222' > /run/keys/distance.conf
seq 2000 | sed "s/.*/$(date +%FT%TZ) INFO request & served/" > /var/log/orders.log
"""


def _read(output: bytes) -> str:
    """So that a run which read nothing cannot pass for a quick one."""
    return "; ".join(gap["detail"] for gap in json.loads(output)["gaps"] if gap["reason"] != "not_configured")


@own_home()
def main() -> None:
    if why := missing("sshd"):
        sys.exit(f"This benchmark {why}.")
    investigate = [SRE_TUI, "investigate", "--format", "json", "--since", "1m"]
    with Sandbox() as host:
        host.sh(CROWD)
        ours, floor = side_by_side(
            host.command(*investigate, "--local"), [SRE_TUI, "replay", "stripe-outage"], rounds=5
        )
        ratio = f"{ours.seconds / floor.seconds:.2f}x a scenario's {floor.seconds:.2f} s (target 3x)"
        print(
            f"{PROCESSES:,} processes, {SOCKETS:,} sockets: {ours.seconds:.2f} s, "
            f"{ratio}. Gaps: {_read(ours.output) or 'none'}"
        )
    with Sandbox() as host:
        host.start_sshd()
        host.sh(_DISTANCE)
        host.wait_for_port(2222)
        flags = [f"--ssh=web{number}" for number in range(HOSTS)]
        ten, one = side_by_side(
            host.command(*investigate, *flags), host.command(*investigate, flags[0]), rounds=5
        )
        ratio = f"{ten.seconds / one.seconds:.2f}x one host's {one.seconds:.2f} s (target 2x)"
        print(
            f"{HOSTS} hosts at {ROUND_TRIP * 1000:.0f} ms: {ten.seconds:.2f} s, "
            f"{ratio}. Gaps: {_read(ten.output) or 'none'}"
        )


if __name__ == "__main__":
    main()
