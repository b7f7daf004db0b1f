"""The functions of the installed package."""

import doctest
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import nqueens
import pytest

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or sends signals")


def by_permutations(n):
    def is_solution(columns):
        return all(len({column + sign * row for row, column in enumerate(columns)}) == n for sign in (1, -1))

    return list(filter(is_solution, itertools.permutations(range(n))))


@pytest.mark.parametrize("n", range(9))
def test_every_function_agrees_with_a_plain_solver(n):
    expected = by_permutations(n)
    assert list(nqueens.solutions(n)) == expected
    assert list(nqueens.boards(n)) == [["." * it + "Q" + "." * (n - 1 - it) for it in columns] for columns in expected]
    for engine in ["auto", "backtrack", "checkerboard", "stars"]:
        assert nqueens.count(n, engine=engine, threads=2) == len(expected)


def test_puzzles_and_unique_solutions():
    expected = [columns for columns in by_permutations(8) if columns[3] == 3 and columns[0] != 4]
    assert list(nqueens.solutions(8, queens=[[3, 3]], blocked=iter([(0, 4)]))) == expected
    assert nqueens.count(8, queens={(3, 3)}, blocked=[(0, 4)]) == len(expected)
    assert nqueens.count(8, unique=True) == len(list(nqueens.boards(8, unique=True))) == 12


def test_a_list_of_many_batches_is_complete_in_order_and_stays_ended():
    solutions = nqueens.solutions(12)
    found = list(solutions)
    assert len(set(found)) == 14200 and found == sorted(found) and next(solutions, None) is None


@pytest.mark.parametrize("function", [nqueens.count, nqueens.solutions, nqueens.boards])
@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (33, {}, "too large"),
        (-1, {}, "out of range"),
        (10**40, {}, "out of range"),
        (8, {"queens": [(8, 0)]}, "off the 8×8 board"),
        (8, {"queens": [(-1, 0)]}, "counting from 0"),
        (8, {"queens": (1, 2)}, "a square is"),
        (8, {"blocked": [(1, 2, 3)]}, "a square is"),
        (8, {"queens": [(1, 2)], "blocked": [(1, 2)]}, "has a queen and is blocked"),
        (8, {"queens": [(0, 0)], "unique": True}, "need an empty board"),
    ],
)
def test_a_bad_puzzle_is_refused_at_the_call(function, n, options, message):
    with pytest.raises(ValueError, match=message):
        function(n, **options)


def test_bad_settings_are_refused_and_no_file_is_touched(tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    for options in [{"engine": "fast"}, {"threads": 0}, {"threads": -1}, {"checkpoint": notes}]:
        with pytest.raises(ValueError):
            nqueens.count(8, **options)
    assert notes.read_text() == "mine"


def test_an_exception_from_progress_stops_the_count_and_its_checkpoint_resumes(tmp_path):
    def stop(share):
        if share > 0:
            raise LookupError

    settings = {"checkpoint": tmp_path / "file", "engine": "backtrack"}
    with pytest.raises(LookupError):
        nqueens.count(15, progress=stop, **settings)
    shares = []
    assert nqueens.count(15, progress=shares.append, **settings) == 2279184
    assert shares[0] > 0 and shares[-1] == 1 and shares == sorted(shares)


def test_another_thread_runs_during_a_count():
    started, answered = threading.Event(), threading.Event()

    def answer():
        started.wait()
        answered.set()

    def stop_once_answered(_):
        if answered.is_set():
            raise LookupError
        started.set()

    # Python's own switching between threads must not be what lets the other thread run.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    threading.Thread(target=answer).start()
    with pytest.raises(LookupError):
        nqueens.count(24, engine="backtrack", progress=stop_once_answered)
    sys.setswitchinterval(interval)


@on_linux
def test_an_iterator_has_threads_only_from_its_first_solution_until_it_is_dropped():
    def threads():
        return set(os.listdir("/proc/self/task"))

    before, solutions = threads(), nqueens.solutions(18)
    assert threads() <= before
    assert len(next(solutions)) == 18 and threads() - before
    del solutions
    while threads() - before:
        time.sleep(0.01)


@on_linux
@pytest.mark.parametrize("call", ["count(26)", "count(32, threads=1)", "solutions(32)"])
def test_ctrl_c_raises_keyboard_interrupt(call):
    script = f"""
import collections, nqueens, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
collections.deque(nqueens.{call}, maxlen=0)"""
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert child.returncode == -signal.SIGINT and "KeyboardInterrupt" in child.stderr


def test_the_examples_of_the_docstring_and_the_manual():
    page = Path(__file__).parents[2] / "docs/python.md"
    for result in [doctest.testmod(nqueens), doctest.testfile(str(page), module_relative=False, encoding="utf-8")]:
        assert result.attempted > 0 and result.failed == 0
