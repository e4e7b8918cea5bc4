"""Runs spoor and its peers on one tree, and gives their findings in one form, with what they cost.

spoor gets the checkout as it is. The peers stop at the first missing header, so for them the
checkout's own cmake or configure is tried first, in a folder of its own.
"""

import argparse
import dataclasses
import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

CLANG = "clang-19"
TIMED_OUT = 124
CHECKERS = (
    "alpha.security.taint,alpha.security.ArrayBoundV2,alpha.unix.cstring.OutOfBounds,"
    "optin.taint.TaintedAlloc"
)
# Clang names no CWE. The first of these that is in a warning gives it one.
CLANG_CWES = {
    "format string": 134, "system call": 78, "TaintedAlloc": 789, "DivideZero": 369,
    "ArrayBound": 119, "OutOfBounds": 119, "buffer size": 119, "after it is freed": 416,
    "released memory": 415, "leak": 401, "NullDereference": 476, "NonNull": 476, "NullArg": 476,
    "overflow": 190, "garbage": 457, "uninitialized": 457,
}  # fmt: skip
WARNING = re.compile(r"^(.+?):(\d+):\d+: warning: (.*\[[a-zA-Z]+\.[\w.]+\])$", re.MULTILINE)


@dataclasses.dataclass(frozen=True)
class Place:
    file: str
    line: int
    function: str | None


@dataclasses.dataclass(frozen=True)
class Finding:
    """The peers have no verdict or severity, so each warning counts as confirmed and medium."""

    places: tuple[Place, ...]  # its own, then its variants'
    cwe: int
    title: str
    status: str = "confirmed"
    severity: str = "medium"
    id: str = ""

    @property
    def matters(self) -> bool:
        return self.status in ("confirmed", "ambiguous") and self.severity != "low"


@dataclasses.dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    memory: int = 0  # the peak in bytes, summed over all processes


@dataclasses.dataclass
class Outcome:
    findings: list[Finding]
    cost: Cost
    failures: int  # spoor's failed tasks, or the files that a peer could not compile


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--spoor", type=Path, default=Path("build/spoor"))
    parser.add_argument("--work", type=Path, default=Path("build/bench"), help="for caches")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--no-peers", action="store_true", help="run spoor alone")
    return parser


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, ready for docs/benchmarks.md."""
    lines = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(headings))]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |")
    print(flush=True)


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({100 * part / whole:.0f}%)" if whole else "-"


def run(*argv: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True,
        errors="replace", check=False,
    )  # fmt: skip


def resident_below(pid: int) -> int:
    total = 0
    try:
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
                total += pages * resource.getpagesize() + resident_below(int(child))
    except OSError:
        pass  # it ended while we looked
    return total


def measured(work: Callable[[], T]) -> tuple[T, Cost]:
    """What the subprocesses that `work` starts cost together."""
    cost, ended = Cost(), threading.Event()

    def watch() -> None:
        while not ended.wait(0.1):
            cost.memory = max(cost.memory, resident_below(os.getpid()))

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    threading.Thread(target=watch, daemon=True).start()
    began, cpu_before = time.monotonic(), cpu()
    try:
        result = work()
    finally:
        ended.set()
    cost.wall, cost.cpu = time.monotonic() - began, cpu() - cpu_before
    return result, cost


def read_findings(text: str) -> list[Finding]:
    return [
        Finding(
            tuple(Place(p["file"], p["line"], p["function"]) for p in [f, *f["variants"]]),
            int(f["cwe"].removeprefix("CWE-")), f["title"], f["status"], f["severity"], f["id"],
        )
        for f in json.loads(text)
    ]  # fmt: skip


def scan(args: argparse.Namespace, repos: Sequence[str], name: str, cold: bool = False) -> Outcome:
    """A scan into a new store, which stays as WORK/stores/NAME/db for `spoor show`."""
    folder = args.work.resolve() / "stores" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    cache = folder / "cache" if cold else args.work.resolve() / "cache"
    spoor = ["env", f"XDG_CACHE_HOME={cache}", f"XDG_CONFIG_HOME={folder}", str(args.spoor)]
    spoor += ["--db", str(folder / "db")]
    done, cost = measured(lambda: run(*spoor, "scan", "--no-proofs", f"-j{args.jobs}", *repos))
    if done.returncode not in (0, 3):
        sys.exit(f"spoor scan {' '.join(repos)} ended with {done.returncode}:\n{done.stderr}")
    failed = json.loads(run(*spoor, "tasks", "--json", "-state:done").stdout)
    if failed:
        say(f"{name}: {len(failed)} tasks did not finish: {failed[0]['error']}")
    shutil.rmtree(folder / "cache", ignore_errors=True)
    return Outcome(read_findings(run(*spoor, "findings", "--json").stdout), cost, len(failed))


def files_in(root: Path, *suffixes: str) -> list[Path]:
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(path for path in paths if path.suffix in suffixes and path.parts[0] != ".git")


def count_lines(root: Path) -> int:
    """Of C and C++, with headers, comments and tests."""
    sources = files_in(root, ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp")
    return sum((root / path).read_bytes().count(b"\n") for path in sources)


def copy_revision(checkout: Path, revision: str, to: Path) -> None:
    """A partial clone may lack some files, which `git archive` would not forgive."""
    to.mkdir(parents=True)
    git = ["env", f"GIT_INDEX_FILE={to}.index", "git", "-C", str(checkout), f"--work-tree={to}"]
    run(*git, "read-tree", revision).check_returncode()
    run(*git, "checkout-index", "--all")


class Peers:
    """Clang and cppcheck, on a private copy of a tree, since some builds write into their source."""

    def __init__(self, args: argparse.Namespace, source: Path, revision: str | None = None) -> None:
        self.jobs: int = args.jobs
        self.patience = 0  # cppcheck is stopped after so many seconds, or with 0 never
        self.folder = tempfile.TemporaryDirectory()
        self.root = Path(self.folder.name).resolve() / "source"
        if revision:
            copy_revision(source, revision, self.root)
        else:
            shutil.copytree(source, self.root, True, shutil.ignore_patterns(".git"))
        self.files = files_in(self.root, ".c", ".cc", ".cpp", ".cxx")
        self.flags = self.configure(self.root.with_name("build"))

    def configure(self, build: Path) -> list[str]:
        build.mkdir()
        for top in [self.root, *sorted(self.root.glob("*/"))]:
            if (top / "CMakeLists.txt").exists() and shutil.which("cmake"):
                run("cmake", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", top, cwd=build)
            elif any(top.glob("configure*")):
                if not (top / "configure").exists():
                    run("autoreconf", "--install", cwd=top)
                run("sh", top / "configure", cwd=build)
            else:
                continue
            break
        flags = ["-DHAVE_CONFIG_H"] if any(build.rglob("config.h")) else []
        if (database := build / "compile_commands.json").exists():
            words = shlex.split(json.loads(database.read_text())[0]["command"])
            flags += [word for word in words if word.startswith(("-D", "-I"))]
        # After the system's folders, so that a port's own <stdint.h> does not hide the real one.
        for tree in (build, self.root):
            headers = files_in(tree, ".h")
            folders = {parent for header in headers for parent in list(header.parents)[:2]}
            flags += [f"-idirafter{tree / folder}" for folder in sorted(folders)]
        return flags

    def finding(self, file: str, line: str, cwe: int, title: str) -> Finding:
        return Finding((Place(os.path.relpath(self.root / file, self.root), int(line), None),),
                       cwe, title)  # fmt: skip

    def compile_each(self, *options: str) -> Outcome:
        def one(path: Path) -> subprocess.CompletedProcess[str]:
            return run(CLANG, *options, "-Wno-everything", *self.flags, path, cwd=self.root)

        with ThreadPoolExecutor(self.jobs) as pool:
            results, cost = measured(lambda: list(pool.map(one, self.files)))
        findings = {
            self.finding(file, line, next((n for w, n in CLANG_CWES.items() if w in text), 0), text)
            for result in results
            for file, line, text in WARNING.findall(result.stderr)
            if "[deadcode." not in text
        }
        return Outcome(list(findings), cost, sum(result.returncode != 0 for result in results))

    def syntax(self) -> Outcome:
        return self.compile_each("-fsyntax-only")

    def clang(self) -> Outcome:
        return self.compile_each(
            "--analyze", "--analyzer-output", "text", "-Xclang", f"-analyzer-checker={CHECKERS}"
        )

    def cppcheck(self) -> Outcome:
        flags = [flag.replace("-idirafter", "-I") for flag in self.flags]
        options = ["--quiet", "--enable=warning", f"-j{self.jobs}", "--max-configs=1"]
        options += ["--template={file}\t{line}\t{cwe}\t{id}"]
        command = ["timeout", str(self.patience), "cppcheck", *options, *flags]
        done, cost = measured(lambda: run(*command, *self.files, cwd=self.root))
        rows = {
            tuple(row) for line in done.stderr.splitlines() if len(row := line.split("\t")) == 4
        }
        findings = [
            self.finding(file, line, int(cwe), id) for file, line, cwe, id in rows if int(cwe)
        ]
        unparsed = ("syntaxError", "unknownMacro", "preprocessorErrorDirective", "internalAstError")
        failures = sum(row[3] in unparsed for row in rows) + (done.returncode == TIMED_OUT)
        return Outcome(findings, cost, min(failures, len(self.files)))

    def lines_of(self, file: str, function: str) -> set[int]:
        """The peers do not say which function a warning is in."""
        tags = run("ctags", "-x", "--kinds-c=f", "--language-force=c", "--_xformat=%N %n %e", file,
                   cwd=self.root).stdout  # fmt: skip
        spans = re.findall(rf"^{re.escape(function)} (\d+) (\d+)$", tags, re.MULTILINE)
        return {line for first, last in spans for line in range(int(first), int(last) + 1)}


PEERS = {"clang --analyze": Peers.clang, "cppcheck": Peers.cppcheck}
