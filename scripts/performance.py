#!/usr/bin/env python3
"""Measures the tables of the docs again, and writes them in place.

Each table stands between `<!-- name -->` and `<!-- /name -->`. Run it on an idle Linux machine, from any folder:

    scripts/performance.py counts cores features scaling estimate
    scripts/performance.py peers --peer 'name=/path/to/other-counter {n}'
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
BUILT = ROOT / "target/release/nqueens"


def output(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, cwd=ROOT, stdout=subprocess.PIPE, text=True).stdout


def seconds(command: str, cpus: int) -> float:
    """The wall-clock time of a whole process, pinned to so many CPUs."""
    chosen = sorted(os.sched_getaffinity(0))[-cpus:]
    start = time.perf_counter()
    subprocess.run(
        shlex.split(command), check=True, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, chosen)
    )
    return time.perf_counter() - start


def medians(commands: list[str], cpus: list[int], budget: float) -> list[float]:
    """Runs the commands in turn, each on its number of CPUs, for up to nine rounds that end within the budget."""
    rounds: list[list[float]] = []
    while not rounds or (len(rounds) < 9 and sum(map(sum, rounds)) + sum(rounds[-1]) < budget):
        rounds.append(list(map(seconds, commands, cpus)))
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def show(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s" if value < 999 else f"{value:.0f} s"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def counts(args: argparse.Namespace) -> str:
    best = json.loads(output(f"{args.nqueens} 1 -q --format json"))["simd"]
    settings = {"`checkerboard`": "--engine checkerboard"}
    if best == "avx512":
        settings["`checkerboard`, AVX2"] = "--engine checkerboard --simd avx2"
    settings["`checkerboard`, portable"] = "--engine checkerboard --simd portable"
    settings["`stars`"] = "--engine stars"
    settings["`backtrack`"] = "--engine backtrack"
    sizes = [12, 14, 16, 17, 18]
    commands = ([f"{args.nqueens} {n} -q {options}" for options in settings.values()] for n in sizes)
    columns = [medians(column, [1] * len(column), args.budget) for column in commands]
    rows = ([name, *map(show, times)] for name, *times in zip(settings, *columns, strict=True))
    return table(["engine", *(f"n={n}" for n in sizes)], rows)


def cores(args: argparse.Namespace) -> str:
    cpus, sizes = len(os.sched_getaffinity(0)), [18, 19, 20, 21]
    rows = []
    for n in sizes:
        one, many = medians([f"{args.nqueens} {n} -q"] * 2, [1, cpus], args.budget)
        rows.append([str(n), show(one), show(many), f"{one / many / cpus:.0%}"])
    return table(["n", "1 thread", f"{cpus} threads", "efficiency"], rows)


def features(args: argparse.Namespace) -> str:
    commands = [
        "table 0..18",
        "count 19",
        "count 19 --unique",
        "count 19 --queen 3,7",
        "count 19 --block 3,7",
        "count 22 --symmetric half",
        "count 32 --symmetric quarter",
        "list 16 --format columns",
        "list 16 --format board",
        "list 16 --format json",
        "list 16 --format columns --unique",
        "list 32 --limit 1",
    ]
    times = medians([f"{args.nqueens} -q {command}" for command in commands], [2] * len(commands), args.budget)
    return table(["`nqueens`", "time"], ([f"`{name}`", show(took)] for name, took in zip(commands, times, strict=True)))


def peers(args: argparse.Namespace) -> str:
    """Times this counter beside any others, on one CPU. A peer may end in @N, the largest n to run it on."""
    programs = [("nqueens", f"{args.nqueens} {{n}} -q -t 1", max(args.sizes))]
    for peer in args.peer:
        match = re.fullmatch(r"(.+?)=(.+?)(?:@(\d+))?", peer)
        if match is None:
            raise SystemExit(f"write a peer as NAME=COMMAND, not {peer!r}")
        programs.append((match[1], match[2], int(match[3] or max(args.sizes))))

    times: dict[str, dict[int, float]] = {name: {} for name, _, _ in programs}
    for n in args.sizes:
        commands = {name: command.replace("{n}", str(n)) for name, command, largest in programs if n <= largest}
        for name, took in zip(
            commands, medians(list(commands.values()), [1] * len(commands), args.budget), strict=True
        ):
            times[name][n] = took

    def cell(name: str, n: int) -> str:
        if n not in times[name]:
            return "not run"
        ratio = "" if name == "nqueens" else f" ({times[name][n] / times['nqueens'][n]:.0f}×)"
        return show(times[name][n]) + ratio

    return table(
        ["program", *(f"n={n}" for n in args.sizes)], ([it, *(cell(it, n) for n in args.sizes)] for it in times)
    )


def scaling(args: argparse.Namespace) -> str:
    return f"```text\n{output(f'{args.nqueens} bench -q --plot docs/scaling.svg')}```\n"


def estimate(args: argparse.Namespace) -> str:
    def hours(value: float) -> str:
        return f"{float(f'{value:.3g}'):,g}"

    rows = []
    for n in range(23, 31):
        budget = args.budget * (0.5 if n < 24 else 1.5 if n < 26 else 3 if n < 28 else 6 if n < 30 else 20)
        found = json.loads(output(f"{args.nqueens} estimate {n} -q -t 2 --seconds {budget} --format json"))
        low, high = (found["core_hours"] * found[end] / found["seconds"] for end in ["low_seconds", "high_seconds"])
        crowd = json.loads(output(f"{args.nqueens} estimate {n} -q -t 64 --seconds 0.001 --format json"))
        sizes = [
            f"{found['checkpoint_bytes'] / 2**20:.2g} MiB",
            *(f"{it['memory_bytes'] / 2**30:.2g} GiB" for it in [found, crowd]),
        ]
        counts = [f"{found[name]:,}" for name in ["tasks", "sampled_tasks"]]
        task = show(found["core_hours"] * 3600 / found["tasks"])
        rows.append([str(n), hours(found["core_hours"]), f"{hours(low)} to {hours(high)}", *counts, task, *sizes])
    header = [
        "n",
        "core-hours",
        "range",
        "tasks",
        "sampled",
        "mean task",
        "checkpoint",
        "memory, 2 threads",
        "64 threads",
    ]
    return table(header, rows)


SECTIONS: dict[str, Callable[[argparse.Namespace], str]] = {
    section.__name__: section for section in [counts, cores, features, peers, scaling, estimate]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND[@N]", help="{n} is the size")
    parser.add_argument("--sizes", nargs="+", type=int, default=[16, 17, 18, 19, 20], help="the sizes for peers")
    parser.add_argument("--nqueens", type=Path, help="a binary to time, in place of a new build")
    parser.add_argument("--budget", type=float, default=20, help="roughly the seconds for each measurement")
    args = parser.parse_args()

    if args.nqueens is None:
        output("cargo build -q --release")
    args.nqueens = shlex.quote(str((args.nqueens or BUILT).resolve()))
    for name in args.sections:
        text = SECTIONS[name](args)
        print(text, flush=True)
        for page in DOCS.glob("*.md"):
            before, start, rest = page.read_text().partition(f"<!-- {name} -->\n")
            if start:
                page.write_text(before + start + text + rest[rest.index(f"<!-- /{name} -->") :])


if __name__ == "__main__":
    main()
