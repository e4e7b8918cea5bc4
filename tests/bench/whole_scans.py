"""Noise, speed and memory on whole checkouts, each scanned with an empty cache.

Noise counts the findings of medium severity or more for each 10,000 lines of C and C++.
"""

import argparse
import random
from pathlib import Path

from analysers import PEERS, Outcome, Peers, count_lines, parser_for, print_table, say, scan

SYNTAX = "clang -fsyntax-only"


def analyse(args: argparse.Namespace, checkout: Path) -> dict[str, Outcome]:
    say(f"{checkout.name}: spoor")
    outcomes = {"spoor": scan(args, [str(checkout)], checkout.name, cold=not args.warm)}
    if not args.no_peers:
        peers = Peers(args, checkout)
        for peer, start in {SYNTAX: Peers.syntax, **PEERS}.items():
            say(f"{checkout.name}: {peer}, on {len(peers.files)} files")
            outcomes[peer] = start(peers)
    return outcomes


def noise(outcome: Outcome, lines: int) -> list[str]:
    statuses = [finding.status for finding in outcome.findings if finding.matters]
    counts = [statuses.count("confirmed"), statuses.count("ambiguous")]
    return [f"{count} ({10000 * count / max(lines, 1):.1f})" for count in counts]


def speed(outcome: Outcome, lines: int) -> list[object]:
    cost = outcome.cost
    rate = f"{lines / max(cost.wall, 0.001):,.0f}"
    return [f"{cost.wall:.1f}", f"{cost.cpu:.1f}", rate, cost.memory >> 20, outcome.failures]


def print_sample(outcomes: dict[str, dict[str, Outcome]], size: int) -> None:
    confirmed = [
        (name, finding.id, f"{finding.places[0].file}:{finding.places[0].line}", finding.title)
        for name, tools in outcomes.items()
        for finding in tools["spoor"].findings
        if finding.matters and finding.status == "confirmed"
    ]
    print("A sample of the confirmed findings, to read against the source\n")
    sample = random.Random(1).sample(sorted(confirmed), min(size, len(confirmed)))
    print_table(["Project", "Finding", "Place", "Title"], sorted(sample))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("checkouts", type=Path, nargs="+")
    parser.add_argument("--together", action="store_true", help="scan all as one fleet, with no peer")
    parser.add_argument("--warm", action="store_true", help="keep the cache, when tuning noise")
    parser.add_argument("--sample", type=int, default=0, help="list this many confirmed findings")
    args = parser.parse_args()

    checkouts = [checkout.resolve() for checkout in args.checkouts]
    lines = {checkout.name: count_lines(checkout) for checkout in checkouts}
    for name in (name for name, count in lines.items() if not count):
        parser.error(f"{name} has no C or C++ checked out")
    if args.together:
        lines = {"fleet": sum(lines.values())}
        paths = [str(path) for path in checkouts]
        outcomes = {"fleet": {"spoor": scan(args, paths, "fleet", cold=not args.warm)}}
    else:
        outcomes = {checkout.name: analyse(args, checkout) for checkout in checkouts}
    runs = [(name, tool, one) for name, tools in outcomes.items() for tool, one in tools.items()]

    print("Noise: findings of medium severity or more (and for each 10,000 lines)\n")
    print_table(
        ["Project", "Lines", "Tool", "Confirmed", "Ambiguous"],
        ([name, f"{lines[name]:,}", tool, *noise(one, lines[name])]
         for name, tool, one in runs if tool != SYNTAX),
    )  # fmt: skip
    if args.sample:
        print_sample(outcomes, args.sample)
    print(f"Speed with {args.jobs} jobs and {'a warm' if args.warm else 'an empty'} cache\n")
    print_table(
        ["Project", "Tool", "Wall s", "CPU s", "Lines/s", "Peak MiB", "Failures"],
        ([name, tool, *speed(one, lines[name])] for name, tool, one in runs),
    )


if __name__ == "__main__":
    main()
