import sys

import pytest

from tests.support.cli import repository_with, run, succeeded

START = """
import multiprocessing, os, signal, sys, threading, time
import numpy as np, opsrepo
repo, x, results = opsrepo.open(sys.argv[1]), np.arange(3, dtype=np.float32), []
def call():
    results.append(repo.op("add_custom")(x, x).tolist())
def in_child():
    call()
    print("child", results[-1], flush=True)
def fork():
    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    child.join(60)
    child.kill()
thread = threading.Thread(target=call)
"""
DURING = {
    "a kernel": """
call()
os.kill(repo.device.pid, signal.SIGSTOP)
thread.start()
time.sleep(0.3)
fork()
os.kill(repo.device.pid, signal.SIGCONT)
""",
    "a build": """
thread.start()
while not list(repo.root.glob("build/*/state/*.lock")):
    time.sleep(0.001)
fork()
""",
}


@pytest.mark.parametrize("moment", DURING)
def test_both_sides_of_a_fork_get_their_results(tmp_path, moment):
    script = START + DURING[moment] + "thread.join(120)\nprint('parent', results[-1])"
    done = succeeded(run([sys.executable, "-c", script, repository_with(tmp_path, "add_custom")]))
    assert done.stdout.splitlines() == ["child [0.0, 2.0, 4.0]", "parent [0.0, 2.0, 4.0]"]
