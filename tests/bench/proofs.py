"""Published flaws: is each reproduced at its fix's parent, and does `verify` pass its fix?

Nothing is given to spoor but the revision and the time. A flaw counts as reproduced when a proof's
fault is of a class, and in a function, that proofs.tsv names for it. The scan stops there, and its
time so far is the figure.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
POLL_SECONDS = 3


def start(args: argparse.Namespace, work: Path, *words: str) -> subprocess.Popen[str]:
    """Each case has a cache of its own, so that it gains nothing from another's corpus."""
    return subprocess.Popen(
        [str(args.spoor), "--db", str(work / "store"), *words],
        env={**os.environ, "XDG_CACHE_HOME": str(work / "cache")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def proved(args: argparse.Namespace, work: Path) -> list[Json]:
    output, _ = start(args, work, "findings", "--json").communicate()
    return [f for f in json.loads(output or "[]") if f["proof"] and f["proof"]["reproduced"]]


def suspects(args: argparse.Namespace, work: Path, case: dict[str, str]) -> list[Json]:
    classes, places = case["classes"].split(), case["functions"].split()
    return [
        finding
        for finding in proved(args, work)
        if finding["attack_class"] in classes and finding["function"] in places
    ]


def scan(args: argparse.Namespace, work: Path, case: dict[str, str], tried: set[str]) -> bool:
    """Scans until a new suspect has a proof. Says whether the scan had more to do."""
    parent = f"{args.checkouts / case['project']}@{case['fix']}^"
    process = start(args, work, "scan", "-q", "-j1", "--proof-time", str(args.seconds), parent)
    while True:
        try:
            _, errors = process.communicate(timeout=POLL_SECONDS)
        except subprocess.TimeoutExpired:
            if any(finding["id"] not in tried for finding in suspects(args, work, case)):
                process.terminate()
                process.communicate()
                return True
        else:
            if process.returncode:
                raise SystemExit(f"{parent}: {errors}")
            return False


def try_case(args: argparse.Namespace, case: dict[str, str]) -> tuple[str, float, str]:
    """A function may have several flaws, of which the fix closes only its own."""
    work = args.work / f"{case['project']}-{case['flaw']}"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    tried: set[str] = set()
    seconds, unfinished, refusal = 0.0, True, ""
    while unfinished and seconds < args.seconds:
        began = time.monotonic()
        unfinished = scan(args, work, case, tried)
        seconds += time.monotonic() - began
        for finding in suspects(args, work, case):
            if finding["id"] in tried:
                continue
            tried.add(finding["id"])
            check = start(args, work, "verify", finding["id"], "--rev", case["fix"], "--json", "-q")
            output, errors = check.communicate()
            if check.returncode == 0:
                return "verified", seconds, finding["proof"]["summary"]
            refusal = json.loads(output)["summary"] if output else errors.strip()
    if refusal:
        return "reproduced", seconds, refusal
    return "missed", seconds, f"{len(proved(args, work))} other faults reproduced"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, help="a folder with a clone of each project")
    parser.add_argument("--spoor", type=Path, default=Path("build/spoor"))
    parser.add_argument("--work", type=Path, default=Path("build/bench/proofs"))
    parser.add_argument("--seconds", type=int, default=240, help="for --proof-time")
    parser.add_argument("--only", nargs="*", default=[], help="projects or flaws")
    args = parser.parse_args()
    args.work = args.work.resolve()
    with Path(__file__).with_name("proofs.tsv").open(encoding="utf-8") as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    cases = [c for c in cases if not args.only or {c["project"], c["flaw"]} & set(args.only)]
    verified = []
    for case in cases:
        outcome, seconds, words = try_case(args, case)
        figures = f"{seconds:.0f} s", f"load {os.getloadavg()[0]:.0f}"
        print(case["project"], case["flaw"], outcome, *figures, words, sep="\t", flush=True)
        verified += [case["project"]] if outcome == "verified" else []
    print(f"{len(verified)} of {len(cases)} verified, in {len(set(verified))} projects")


if __name__ == "__main__":
    main()
