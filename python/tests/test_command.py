"""The command that the package installs."""

import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import nqueens
import pytest

COMMAND = str(Path(sysconfig.get_path("scripts")) / "nqueens")
on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell and signals")


def run(*args, **options):
    return subprocess.run([COMMAND, *args], capture_output=True, text=True, check=False, **options)


def test_output_and_statuses():
    assert run("--version").stdout == f"nqueens {nqueens.__version__}\n"
    assert (run("8").stdout, run("8").returncode) == ("92\n", 0)
    assert run("check", input=run("list", "6").stdout).returncode == 0
    assert run("check", input="1 3 0 2\n").returncode == 1
    assert run("33").returncode == run("8", "--limit", "1").returncode == 2


@on_unix
def test_closed_streams_are_quiet_and_stay_out_of_the_checkpoint(tmp_path):
    script = '"$0" list 12 | head -n 1; "$0" 8 --checkpoint file >&- 2>&-; "$0" merge file -q'
    shell = subprocess.run(["sh", "-c", script, COMMAND], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (shell.stdout, shell.stderr) == ("Q...........\n92\n", "")
    assert "\n92\n" not in (tmp_path / "file").read_text()


@on_unix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_it_dies_of_a_signal_and_prints_a_command_that_resumes(tmp_path, name):
    def interrupt(command, has_begun):
        def hear_ctrl_c():
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True, "preexec_fn": hear_ctrl_c}
        with subprocess.Popen(command, **options) as child:
            while not has_begun(child):
                assert child.poll() is None
            child.send_signal(getattr(signal, name))
            lines = child.stderr.read().splitlines()
        assert child.returncode == -getattr(signal, name) and "the work is saved" in lines[-2]
        return lines[-1]

    file = tmp_path / "it's mine"
    first = [COMMAND, "20", "--engine", "backtrack", "--checkpoint", file.name]
    resume = interrupt(first, lambda _: file.exists() and "worker" in file.read_text())
    assert interrupt(["sh", "-c", f"exec {resume}"], lambda child: "resuming at" in child.stderr.readline()) == resume
