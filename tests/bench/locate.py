"""How often `spoor locate` names the labelled trigger first, beside the naive answer.

The table of cases has a row for each label: cve, repo, fix_commit, trigger_file, trigger_function,
trigger_line and depth. Where a commit has several rows, any of them counts.
"""

import argparse
import csv
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT = 120


@dataclass
class Case:
    checkout: Path
    commit: str
    rows: list[dict[str, str]]

    def is_deep(self) -> bool:
        return all(row["depth"] != "0" for row in self.rows)

    def has_line(self, file: str, line: int) -> bool:
        return any((r["trigger_file"], int(r["trigger_line"])) == (file, line) for r in self.rows)

    def has_function(self, file: str, name: str) -> bool:
        return any((r["trigger_file"], r["trigger_function"]) == (file, name) for r in self.rows)


@dataclass
class Outcome:
    case: Case
    answer: str
    statement: bool
    function: bool
    listed: bool
    naive: bool
    seconds: float
    cpu: float
    megabytes: float


def read_cases(table: Path, checkouts: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    with table.open() as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            case = Case(checkouts / row["repo"].split("/")[-1], row["fix_commit"], [])
            cases.setdefault(case.commit, case).rows.append(row)
    return list(cases.values())


def git(case: Case, *arguments: str) -> str:
    command = ["git", "-C", str(case.checkout), *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode("latin-1")


def naive_answer(case: Case) -> tuple[str, int]:
    """The first statement at or after the first line that the fix changes in a C source."""
    diff = git(case, "diff", "-U0", f"{case.commit}^", case.commit, "--", "*.c", ":!test*")
    found = re.search(r"^--- a/(.*)\n.*\n@@ -(\d+)(,\d+)?", diff, re.MULTILINE)
    if not found:
        return "", 0
    text = git(case, "show", f"{case.commit}^:{found[1]}")
    text = re.sub(r"/\*.*?\*/", lambda m: "\n" * m[0].count("\n"), text, flags=re.DOTALL)
    first = int(found[2]) + (found[3] == ",0")
    for number, line in enumerate(text.split("\n"), 1):
        if number >= first and re.match(r"\s*(?!//|#|else\s*\{?\s*$)[^\s{}]", line):
            return found[1], number
    return "", 0


def measure(spoor: str, case: Case) -> Outcome:
    command = ["timeout", str(TIME_LIMIT), spoor, "locate", str(case.checkout), case.commit]
    began = time.monotonic()
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen([*command, "--json", "--quiet"], stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - began
        output.seek(0)
        triggers = [] if status else json.load(output)["triggers"]
    hits = [case.has_line(trigger["file"], trigger["line"]) for trigger in triggers]
    best = triggers[0] if triggers else None
    return Outcome(
        case,
        "{file}:{line} {route} [{weakness}]".format(**best) if best else "no answer",
        statement=hits[:1] == [True],
        function=bool(best and case.has_function(best["file"], best["function"])),
        listed=any(hits),
        naive=case.has_line(*naive_answer(case)),
        seconds=seconds,
        cpu=usage.ru_utime + usage.ru_stime,
        megabytes=usage.ru_maxrss / 1024,
    )


def share(outcomes: list[Outcome], hit: Callable[[Outcome], bool]) -> str:
    count = sum(map(hit, outcomes))
    return f"{count} ({100 * count / len(outcomes):.0f}%)"


def print_scores(outcomes: list[Outcome]) -> None:
    groups = {
        "all": outcomes,
        "outside the patched function": [o for o in outcomes if o.case.is_deep()],
    }
    for outcome in outcomes:
        groups.setdefault(outcome.case.checkout.name, []).append(outcome)
    print("| Cases | Fixes | Statement | Function | Among those listed | Naive statement |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, group in groups.items():
        if group:
            print(
                f"| {name} | {len(group)} | {share(group, lambda o: o.statement)} "
                f"| {share(group, lambda o: o.function)} | {share(group, lambda o: o.listed)} "
                f"| {share(group, lambda o: o.naive)} |"
            )
    for name, values in (
        ("seconds", [o.seconds for o in outcomes]),
        ("processor seconds", [o.cpu for o in outcomes]),
        ("MiB, of the largest process", [o.megabytes for o in outcomes]),
    ):
        print(f"{name}: median {statistics.median(values):.2f}, most {max(values):.2f}")


def score_pairs(spoor: str, cases: list[Case], work: Path) -> int:
    pairs = work / "pairs.jsonl"
    with pairs.open("w") as output:
        for checkout in dict.fromkeys(case.checkout for case in cases):
            commits = [case.commit for case in cases if case.checkout == checkout]
            command = [spoor, "pairs", str(checkout), *commits, "--quiet"]
            subprocess.run(command, stdout=output, check=False)
    return subprocess.run([spoor, "eval", str(pairs), "--quiet"], check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--spoor", default="build/spoor")
    parser.add_argument("--work", type=Path, required=True, help="keeps the cache and the pairs")
    parser.add_argument("--only", nargs="*", help="projects or CVE ids")
    parser.add_argument("--warm", action="store_true", help="keep parsed files between fixes")
    parser.add_argument("--pairs", action="store_true", help="score the validator on pairs")
    options = parser.parse_args()

    cases = [
        case
        for case in read_cases(options.cases, options.checkouts)
        if not options.only or {case.checkout.name, case.rows[0]["cve"]} & set(options.only)
    ]
    options.work.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = str(options.work.resolve())
    if options.pairs:
        return score_pairs(options.spoor, cases, options.work)
    outcomes = []
    for case in cases:
        with tempfile.TemporaryDirectory(dir=options.work.resolve()) as empty:
            if not options.warm:
                os.environ["XDG_CACHE_HOME"] = empty
            outcomes.append(measure(options.spoor, case))
        if not outcomes[-1].statement:
            label = "{cve} {trigger_file}:{trigger_line}".format(**case.rows[0])
            print(f"missed {label}: {outcomes[-1].answer}", file=sys.stderr)
    print_scores(outcomes)
    return 0


if __name__ == "__main__":
    sys.exit(main())
