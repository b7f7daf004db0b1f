#!/usr/bin/env python3
# /// script
# requires-python = ">=3.11"
# dependencies = ["matplotlib"]
# ///
"""Measures the tables and charts of the docs again, and writes them in place.

Each table stands between `<!-- name -->` and `<!-- /name -->`. Run it on an idle Linux machine, from any folder:

    scripts/performance.py counts features scaling schedule estimate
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
NQUEENS = shlex.quote(str(ROOT / "target/release/nqueens"))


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


def medians(commands: list[str], cpus: int, budget: float) -> list[float]:
    """Runs the commands in turn, for up to nine rounds, and starts no round that would end past the budget."""
    rounds: list[list[float]] = []
    while not rounds or (len(rounds) < 9 and sum(map(sum, rounds)) + sum(rounds[-1]) < budget):
        rounds.append([seconds(command, cpus) for command in commands])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def show(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s" if value < 999 else f"{value:.0f} s"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def counts(args: argparse.Namespace) -> str:
    sizes = [12, 14, 16, 17, 18, 19, 20]
    rows = []
    for name, options, cpus, largest in [
        ("`checkerboard`", "--engine checkerboard", 1, 20),
        ("`checkerboard`, 2 threads", "--engine checkerboard", 2, 20),
        ("`checkerboard`, AVX2", "--engine checkerboard --simd avx2", 1, 20),
        ("`checkerboard`, portable", "--engine checkerboard --simd portable", 1, 19),
        ("`stars`", "--engine stars", 1, 20),
        ("`backtrack`", "--engine backtrack", 1, 17),
        ("`backtrack`, 2 threads", "--engine backtrack", 2, 17),
        ("`backtrack`, AVX2", "--engine backtrack --simd avx2", 1, 17),
        ("`backtrack`, portable", "--engine backtrack --simd portable", 1, 16),
    ]:
        commands = [f"{NQUEENS} {n} -q -t {cpus} {options}" for n in sizes if n <= largest]
        times = [show(medians([command], cpus, args.budget / 4)[0]) for command in commands]
        rows.append([name, *times, *[""] * (len(sizes) - len(times))])
    return table(["engine", *(f"n={n}" for n in sizes)], rows)


def features(args: argparse.Namespace) -> str:
    commands = [
        "table 0..18",
        "count 19",
        "count 19 --unique",
        "count 19 --queen 3,7",
        "count 19 --block 3,7",
        "list 16 --format columns",
        "list 16 --format board",
        "list 16 --format json",
        "list 16 --format columns --unique",
        "list 32 --limit 1",
    ]
    times = medians([f"{NQUEENS} -q {command}" for command in commands], 2, 2 * args.budget)
    return table(["`nqueens`", "time"], ([f"`{name}`", show(took)] for name, took in zip(commands, times, strict=True)))


def peers(args: argparse.Namespace) -> str:
    """Times this counter beside any others, on one CPU. A peer may end in @N, the largest n to run it on."""
    programs = [("nqueens", f"{NQUEENS} {{n}} -q -t 1", max(args.sizes))]
    for peer in args.peer:
        match = re.fullmatch(r"(.+?)=(.+?)(?:@(\d+))?", peer)
        if match is None:
            raise SystemExit(f"write a peer as NAME=COMMAND, not {peer!r}")
        programs.append((match[1], match[2], int(match[3] or max(args.sizes))))

    times: dict[str, dict[int, float]] = {name: {} for name, _, _ in programs}
    for n in args.sizes:
        commands = {name: command.replace("{n}", str(n)) for name, command, largest in programs if n <= largest}
        for name, took in zip(commands, medians(list(commands.values()), 1, args.budget), strict=True):
            times[name][n] = took
    chart(times, DOCS / "peers.svg")

    def cell(name: str, n: int) -> str:
        if n not in times[name]:
            return ""
        ratio = "" if name == "nqueens" else f" ({times[name][n] / times['nqueens'][n]:.0f}×)"
        return show(times[name][n]) + ratio

    return table(
        ["program", *(f"n={n}" for n in args.sizes)], ([it, *(cell(it, n) for n in args.sizes)] for it in times)
    )


def chart(times: dict[str, dict[int, float]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, by_size in times.items():
        axes.semilogy(list(by_size), list(by_size.values()), "o-", label=name.replace("$", r"\$"))
    axes.set(xlabel="n", ylabel="seconds on one core", xticks=list(times["nqueens"]))
    axes.grid(alpha=0.3)
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def scaling(_: argparse.Namespace) -> str:
    return f"```text\n{output(f'{NQUEENS} bench -q --plot docs/scaling.svg')}```\n"


def schedule(_: argparse.Namespace) -> str:
    jobs = ["backtrack 18", "checkerboard 22", "sampled stars 24"]
    return "```text\n" + "".join(output(f"cargo bench -q --bench schedule -- {job} 16 64") for job in jobs) + "```\n"


def estimate(args: argparse.Namespace) -> str:
    def hours(value: float) -> str:
        return f"{float(f'{value:.3g}'):,g}"

    rows = []
    for n in range(23, 31):
        budget = args.budget * (0.5 if n < 24 else 1.5 if n < 26 else 3 if n < 28 else 6 if n < 30 else 20)
        found = json.loads(output(f"{NQUEENS} estimate {n} -q -t 2 --seconds {budget} --format json"))
        low, high = (found["core_hours"] * found[end] / found["seconds"] for end in ["low_seconds", "high_seconds"])
        crowd = json.loads(output(f"{NQUEENS} estimate {n} -q -t 64 --seconds 0.001 --format json"))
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
    section.__name__: section for section in [counts, features, peers, scaling, schedule, estimate]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND[@N]", help="{n} is the size")
    parser.add_argument("--sizes", nargs="+", type=int, default=[16, 17, 18, 19, 20], help="the sizes for peers")
    parser.add_argument("--budget", type=float, default=20, help="roughly the seconds for each measurement")
    args = parser.parse_args()

    output("cargo build -q --release")
    for name in args.sections:
        text = SECTIONS[name](args)
        print(text, flush=True)
        for page in DOCS.glob("*.md"):
            before, start, rest = page.read_text().partition(f"<!-- {name} -->\n")
            if start:
                page.write_text(before + start + text + rest[rest.index(f"<!-- /{name} -->") :])


if __name__ == "__main__":
    main()
