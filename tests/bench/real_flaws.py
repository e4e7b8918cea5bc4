"""Real flaws: with no hint, is a published flaw found at its fix's parent, and gone at the fix?

CASES is a table with the columns cve, cwe, repo (OWNER/NAME), fix_commit, trigger_file and
trigger_function. CHECKOUTS holds a clone named NAME for each repository. A case is a fix commit,
and is found if a confirmed or ambiguous finding of medium severity or more and of the right family
lies, itself or by a variant, in a triggering function.
"""

import argparse
import copy
import csv
import dataclasses
import functools
import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from analysers import PEERS, Finding, Outcome, Peers, parser_for, print_table, run, say, scan, share

FAMILIES = [
    {119, 120, 121, 122, 123, 124, 125, 126, 127, 129, 131, 170, 193, 680, 786, 787, 788, 805, 806,
     823},
    {190, 191, 680}, {415, 416, 672, 825}, {476, 690}, {22, 23, 36, 59}, {835, 834, 674},
]  # fmt: skip


@dataclasses.dataclass
class Case:
    name: str
    checkout: Path
    fix: str
    flawed: str  # the revisions that are scanned
    fixed: str
    family: set[int] = dataclasses.field(default_factory=set)
    triggers: set[tuple[str, str]] = dataclasses.field(default_factory=set)  # file, function


Hits = dict[str, str]  # each matching finding's identity, and its status


@dataclasses.dataclass
class Result:
    before: Hits
    after: Hits  # looked for only if something was found before
    failures: int

    @property
    def confirmed(self) -> bool:
        return "confirmed" in self.before.values()

    @property
    def gone(self) -> bool:
        return bool(self.before) and not self.after

    @property
    def fewer(self) -> bool:
        return len(self.after) < len(self.before)

    def __str__(self) -> str:
        verdict = "confirmed" if self.confirmed else "ambiguous"
        text = f"{verdict}, {len(self.before)} then {len(self.after)}" if self.before else "-"
        return text + (" (failures)" if self.failures else "")


def read_cases(table: Path, checkouts: Path, only: list[str]) -> list[Case]:
    cases: dict[str, Case] = {}
    with table.open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            project, fix = row["repo"].split("/")[-1], row["fix_commit"]
            if only and not {project.lower(), row["cve"].lower()} & {word.lower() for word in only}:
                continue
            case = cases.setdefault(fix, Case(row["cve"], checkouts / project, fix, f"{fix}^", fix))
            cwe = int(row["cwe"].removeprefix("CWE-"))
            case.family |= next((family for family in FAMILIES if cwe in family), {cwe})
            case.triggers.add((row["trigger_file"], row["trigger_function"]))
    return list(cases.values())


def fits(case: Case, finding: Finding) -> bool:
    return finding.matters and finding.cwe in case.family


def use_spans(case: Case, spans: list[str]) -> None:
    """The cases that were fixed within one span of history share the scans of its ends."""

    def lacks_fix(revision: str) -> int:
        return run("git", "-C", case.checkout, "merge-base", "--is-ancestor", case.fix,
                   revision).returncode  # fmt: skip

    for old, _, new in (pair.partition("..") for pair in spans):
        if lacks_fix(old) == 1 and not lacks_fix(new):
            case.flawed, case.fixed = old, new


SCANS: dict[str, Outcome] = {}  # by commit


def spoor_hits(args: argparse.Namespace, case: Case, revision: str) -> tuple[Hits, int]:
    name = f"{case.name}-{'fix' if revision == case.fixed else 'parent'}"
    commit = run("git", "-C", case.checkout, "rev-parse", f"{revision}^0").stdout.strip()
    if commit not in SCANS:
        SCANS[commit] = scan(args, [f"{case.checkout}@{commit}"], name)
    outcome = SCANS[commit]
    hits = {
        finding.id: finding.status
        for finding in outcome.findings
        if fits(case, finding)
        and any((place.file, place.function) in case.triggers for place in finding.places)
    }
    return hits, outcome.failures


@functools.lru_cache(maxsize=2)
def configured(jobs: int, checkout: Path, revision: str) -> Peers:
    """Configuring costs more than analysing a few files, so the peers share it."""
    return Peers(argparse.Namespace(jobs=jobs), checkout, revision)


def peer_hits(args: argparse.Namespace, peer: str, case: Case, revision: str) -> tuple[Hits, int]:
    """The peers look at one file at a time, so they get those of the trigger and of the fix."""
    peers = copy.copy(configured(args.jobs, case.checkout, revision))
    changed = run("git", "-C", case.checkout, "diff", "--name-only", f"{case.fix}^", case.fix)
    wanted = {*changed.stdout.splitlines(), *(file for file, _ in case.triggers)}
    peers.files = [path for path in peers.files if str(path) in wanted]
    peers.patience = 120
    lines = {(file, n) for file, function in case.triggers for n in peers.lines_of(file, function)}
    outcome = PEERS[peer](peers)
    hits = {
        f"{finding.places[0].line} {finding.title}": finding.status
        for finding in outcome.findings
        if fits(case, finding) and (finding.places[0].file, finding.places[0].line) in lines
    }
    return hits, outcome.failures


def judge(
    saved: Path, case: Case, look: Callable[[str], tuple[Hits, int]], keep_failures: bool = False
) -> Result:
    if saved.exists():
        return Result(**json.loads(saved.read_text()))
    before, failures = look(case.flawed)
    after, more = look(case.fixed) if before else ({}, 0)
    result = Result(before, after, failures + more)
    if keep_failures or not result.failures:
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(dataclasses.asdict(result)))
    return result


def judge_all(args: argparse.Namespace, case: Case, versions: dict[str, str]) -> list[Result]:
    """A result is kept for as long as the tool and the case stay the same."""

    def one(tool: str) -> Result:
        key = repr((versions[tool], case.fix, case.flawed, case.fixed, sorted(case.triggers),
                    sorted(case.family)))  # fmt: skip
        saved = args.work / "results" / hashlib.sha256(key.encode()).hexdigest()
        if tool == "spoor":
            return judge(saved, case, lambda revision: spoor_hits(args, case, revision))
        # A file that a peer cannot compile will not compile next time either.
        return judge(saved, case, lambda revision: peer_hits(args, tool, case, revision), True)

    results = [one(tool) for tool in versions]
    say(f"{case.name} {case.checkout.name}: {'; '.join(map(str, results))}")
    return results


def summary(tool: str, results: list[Result]) -> list[object]:
    found = [result for result in results if result.before]
    return [
        tool,
        share(len(found), len(results)),
        share(sum(result.confirmed for result in found), len(found)),
        share(sum(result.gone for result in found), len(found)),
        share(sum(result.fewer for result in found), len(found)),
        sum(result.failures > 0 for result in results),
    ]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--only", nargs="*", default=[], metavar="PROJECT|CVE")
    parser.add_argument("--spans", nargs="*", default=[], metavar="OLD..NEW")
    args = parser.parse_args()

    cases = read_cases(args.cases, args.checkouts.resolve(), args.only)
    if not cases:
        parser.error("no case is chosen")
    for case in cases:
        if run("git", "-C", case.checkout, "cat-file", "-e", f"{case.fix}^").returncode:
            parser.error(f"{case.checkout} does not have the parent of {case.fix}")
        use_spans(case, args.spans)
    versions = {"spoor": hashlib.sha256(args.spoor.read_bytes()).hexdigest()}
    if not args.no_peers:
        versions["clang --analyze"] = run("clang-19", "--version").stdout
        versions["cppcheck"] = run("cppcheck", "--version").stdout

    results = [judge_all(args, case, versions) for case in cases]
    print("Real flaws: the verdict, and how many findings fit at the parent and at the fix\n")
    print_table(
        ["Case", "Project", *versions],
        ([case.name, case.checkout.name, *row] for case, row in zip(cases, results, strict=True)),
    )
    print_table(
        ["Tool", "Found", "Of those confirmed", "None at the fix", "Fewer at the fix", "Failures"],
        (summary(tool, [row[i] for row in results]) for i, tool in enumerate(versions)),
    )


if __name__ == "__main__":
    main()
