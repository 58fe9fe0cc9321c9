"""An anvil process on loopback, which lives no longer than whoever started it."""

import os
import secrets
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Final, Self

import psutil

from golem.core.errors import GolemError
from golem.venues.chain.node import Node, malformed_as_outage
from golem.venues.devnet.blocks import BASE_FEE_WEI
from golem.venues.devnet.fetching import anvil_program

CHAIN_ID: Final = 31337
LOOPBACK: Final = "127.0.0.1"
START_WAIT_S: Final = 30
GAS_LIMIT: Final = 2**26
STATES_KEPT: Final = 72  # calls and reorgs reach this many blocks back
RECEIPT_BLOCKS_KEPT: Final = 30_000  # each takes about 20 KB of memory. A year of hourly candles is 9,000
# EIP-2935's store of block hashes. It would gain a slot a block, and anvil copies and hashes every slot at each block.
HISTORY_CONTRACT: Final = "0x0000F90827F1C53a10cb7A02335B175320002935"
# It reads a pipe that closes however its parent ends, kill -9 included, then tidies up and ends its own process group.
_WATCHDOG: Final = ("/bin/sh", "-c", 'read _; rm -rf -- "$1"; kill -s KILL 0', "anvil-watchdog")


class Anvil:
    url: str
    node: Node
    process: subprocess.Popen[bytes]

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        program = anvil_program(self._cache)
        with ExitStack() as cleanup:
            complaints = cleanup.enter_context(tempfile.TemporaryFile())
            self._start(program, complaints, cleanup)
            self.url = f"http://{LOOPBACK}:{self._await_port(program, complaints)}"
            self.node = Node(self.url)
            self.node.ask("anvil_setCode", HISTORY_CONTRACT, "0x")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *failure: object) -> None:
        self._cleanup.close()

    def _start(self, program: Path, complaints: IO[bytes], cleanup: ExitStack) -> None:
        nowhere = subprocess.DEVNULL
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="golem-anvil-"))
        watchdog = subprocess.Popen(
            [*_WATCHDOG, scratch], stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, process_group=0
        )
        group = cleanup.enter_context(watchdog).pid
        command = [str(program), *_options(), "--cache-path", scratch]
        try:
            anvil = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=complaints, process_group=group)
        except OSError as failure:
            raise GolemError(f"Cannot run {program}: {failure.strerror}. Put a working `anvil` on PATH.") from None
        self.process = cleanup.enter_context(anvil)
        cleanup.callback(_end_group, group)

    def _await_port(self, program: Path, complaints: IO[bytes]) -> int:
        deadline = time.monotonic() + START_WAIT_S
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(psutil.Error):
                started = psutil.Process(self.process.pid)
                for process in (started, *started.children(recursive=True)):  # one on PATH may be a wrapper
                    for connection in process.net_connections("tcp"):
                        if connection.status == psutil.CONN_LISTEN:
                            return connection.laddr.port
            time.sleep(0.02)
        complaints.seek(0)
        said = complaints.read(300).decode(errors="replace").strip().partition("\n")[0] or "it said nothing"
        raise GolemError(f"{program} did not start ({said}). Put anvil 1.7 or later on PATH, or none.")


def genesis_of(node: Node) -> str:
    """What tells this start of a chain from every other."""
    with malformed_as_outage():
        return str(node.ask("eth_getBlockByNumber", "0x0", False)["hash"][2:18])


def _options() -> list[str]:
    return [
        *("--host", LOOPBACK, "--port", "0", "--no-cors"),
        *("--quiet", "--accounts", "0"),  # so it has no key to print
        *("--hardfork", "prague", "--chain-id", str(CHAIN_ID)),
        *("--base-fee", str(BASE_FEE_WEI), "--disable-min-priority-fee"),
        *("--prune-history", str(STATES_KEPT), "--transaction-block-keeper", str(RECEIPT_BLOCKS_KEPT)),
        # Two chains that start in the same second would otherwise have the same first block.
        *("--gas-limit", str(GAS_LIMIT + secrets.randbelow(GAS_LIMIT))),
    ]


def _end_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for a group of zombies
        os.killpg(group, signal.SIGKILL)
