"""Presses a key in the workstation ten times a second, until standard input ends."""

import argparse
import select
import sys
from pathlib import Path

from workstation import DOWN, Terminal, p95, spoor_program

PAUSE = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spoor", type=Path)
    parser.add_argument("store", type=Path, help="made by tests/bench/large_store")
    args = parser.parse_args()

    terminal = Terminal(spoor_program(args.spoor.resolve(), args.store), Path.cwd())
    paints = []
    while not select.select([sys.stdin], [], [], PAUSE)[0]:
        paints.append(terminal.press(DOWN)[0])
    processor = terminal.cpu_seconds()
    terminal.close()
    print(f"key to paint: p95 {p95(paints)} of {len(paints)} keys; {processor:.1f} s of CPU")


if __name__ == "__main__":
    main()
