import signal
import subprocess
import sys
import threading

import pytest

from tests.support.loopback import family, survivors
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.toolchain.process import run_process


def shell(script, folder, timeout=60, cancel=None, **more):
    env = {"PATH": "/usr/bin:/bin"}
    return run_process(
        ["sh", "-c", script], cwd=folder, env=env, timeout=timeout, cancel=cancel or CancelToken(), **more
    )


def test_output_and_code_come_back_and_input_is_closed(tmp_path):
    done = shell(r"cat; printf 'a\377'; echo b >&2; exit 3", tmp_path)
    assert (done.returncode, done.stdout, done.stderr, done.timed_out) == (3, "a\ufffd", "b\n", False)


@pytest.mark.parametrize(("ending", "timeout", "timed_out"), [("wait", 1, True), ("exit", 60, False)])
def test_no_child_is_left(tmp_path, ending, timeout, timed_out):
    done = shell(f"sleep 600 & echo $!; {ending}", tmp_path, timeout)
    assert done.timed_out is timed_out
    assert survivors({int(done.stdout)}) == set()


def test_a_stop_interrupts(tmp_path):
    cancel = CancelToken()
    threading.Timer(0.1, cancel.cancel).start()
    with pytest.raises(Stopped):
        shell("sleep 600", tmp_path, 600, cancel)


def test_endless_output_is_refused(tmp_path):
    with pytest.raises(FuzzerError, match="limit of 1,000 bytes"):
        shell("yes", tmp_path, max_output=1000)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_limited(tmp_path):
    done = shell(f"'{sys.executable}' -c 'bytearray(400_000_000)'", tmp_path, max_memory=200_000_000)
    assert "MemoryError" in done.stderr


def test_children_end_when_we_are_killed():
    program = """
import time
from tui_fuzzer.toolchain.process import tethered
with tethered(["sh", "-c", "/bin/sleep 600 & echo ready; wait"], cwd="/", env={"PATH": "/bin"}, output=1):
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = family(parent.pid)
        parent.send_signal(signal.SIGKILL)
    assert children
    assert survivors(children) == set()
