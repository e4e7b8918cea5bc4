"""The workstation beside tig, on pseudo-terminals. docs/benchmarks.md has the method."""

import argparse
import fcntl
import os
import re
import select
import shutil
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from analysers import print_table, say

ROWS, COLUMNS = 32, 120
STARTS, KEYS, PAGES, IDLE_SECONDS = 11, 300, 60, 10
QUIET = 0.03  # this long with no output ends the answer to a key
SAME_FRAME = 0.0002  # writes closer together than this are one frame
PATIENCE = 60
DOWN, PAGE_DOWN = b"j", b"\x1b[6~"


@dataclass
class Program:
    argv: Sequence[str | Path]
    row: bytes  # a pattern that every row of its list has
    cursor: bytes  # the colour of its selected row, which any answer to a move must send


def spoor_program(spoor: Path, store: Path) -> Program:
    return Program([spoor, "--db", store, "--theme", "dark"], rb"The \w+ length", rb"48;5;238m")


class Terminal:
    """A program that has drawn its first screen."""

    def __init__(self, program: Program, folder: Path) -> None:
        self.program = program
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": ""}
        began = time.perf_counter()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *program.argv], cwd=folder, env=environment,
            stdin=slave, stdout=slave, stderr=slave,
        )
        os.close(slave)
        self.first_screen = self.wait_for(program.row, 5) - began

    def wait_for(self, pattern: bytes, count: int = 1) -> float:
        seen = b""
        while len(re.findall(pattern, seen)) < count:
            if not select.select([self.master], [], [], PATIENCE)[0]:
                raise SystemExit(f"{self.program.argv[0]} never drew {pattern!r}")
            seen += os.read(self.master, 1 << 16)
        return time.perf_counter()

    def drain(self, quiet: float, last: float = 0) -> float:
        """Reads until there is a pause, and gives the time of the last byte."""
        while select.select([self.master], [], [], quiet)[0]:
            os.read(self.master, 1 << 16)
            last = time.perf_counter()
        return last

    def press(self, key: bytes) -> tuple[float, float]:
        """The time to the frame that answers it, and to the end of all that it sets off."""
        self.drain(0)
        began = time.perf_counter()
        os.write(self.master, key)
        frame = self.drain(SAME_FRAME, self.wait_for(self.program.cursor))
        return frame - began, self.drain(QUIET, frame) - began

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    def peak_mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.master)


def p95(seconds: Sequence[float]) -> str:
    return f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.1f} ms"


def first_screen(program: Program, folder: Path) -> str:
    starts = []
    for _ in range(STARTS):
        terminal = Terminal(program, folder)
        starts.append(terminal.first_screen)
        terminal.close()
    return f"{1000 * statistics.median(starts):.0f} ms"


def at_rest(program: Program, folder: Path) -> dict[str, str]:
    terminal = Terminal(program, folder)
    terminal.drain(2)
    before = terminal.cpu_seconds()
    steps = [terminal.press(DOWN) for _ in range(KEYS)]
    for_each_key = (terminal.cpu_seconds() - before) / KEYS
    pages = [terminal.press(PAGE_DOWN) for _ in range(PAGES)]
    before = terminal.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    idle = (terminal.cpu_seconds() - before) / IDLE_SECONDS
    memory = terminal.peak_mebibytes()
    terminal.close()
    return {
        "key to paint, p95": p95([paint for paint, _ in steps]),
        "key to detail, p95": p95([detail for _, detail in steps]),
        "page to paint, p95": p95([paint for paint, _ in pages]),
        "processor time for a key, mean": f"{1000 * for_each_key:.1f} ms",
        "idle CPU": f"{100 * idle:.2f}%",
        "peak memory": f"{memory:.1f} MiB",
    }


def beside_a_scan(program: Program, folder: Path, scan: Sequence[str | Path]) -> str:
    """The scan has a cold cache and writes to the store that spoor shows."""
    terminal = Terminal(program, folder)
    terminal.drain(2)
    paints: list[float] = []
    with tempfile.TemporaryDirectory() as cache:
        scanner = subprocess.Popen(
            scan, env={**os.environ, "XDG_CACHE_HOME": cache},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )
        time.sleep(1)
        while len(paints) < KEYS and scanner.poll() is None:
            paints.append(terminal.press(DOWN)[0])
        scanner.terminate()
        scanner.wait()
    terminal.close()
    return f"{p95(paints)} ({len(paints)} keys)" if len(paints) > 1 else "the scan ended too soon"


def measure(name: str, spoor: Path, store: Path, checkout: Path) -> dict[str, str]:
    say(f"Measuring {name}")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(store, folder))
        program = {
            "spoor": spoor_program(spoor, copy),
            "tig": Program(["tig"], rb"\d{4}-\d\d-\d\d \d\d:\d\d", rb"\[42m"),
        }[name]
        return {
            "first screen, median": first_screen(program, checkout),
            **at_rest(program, checkout),
            "key to paint beside a scan, p95": beside_a_scan(
                program, checkout, [spoor, "--db", copy, "scan", "--no-proofs", checkout]
            ),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spoor", type=Path, default=Path("build/spoor"))
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("store", type=Path, help="made by tests/bench/large_store; it is copied")
    parser.add_argument("checkout", type=Path, help="with a long history, for tig and the scan")
    args = parser.parse_args()

    names = ["spoor"] if args.no_peers else ["spoor", "tig"]
    spoor, checkout = args.spoor.resolve(), args.checkout.resolve()
    columns = [measure(name, spoor, args.store, checkout) for name in names]
    print_table(["", *names], ([row, *(column[row] for column in columns)] for row in columns[0]))


if __name__ == "__main__":
    main()
