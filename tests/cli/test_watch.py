import signal
import subprocess
import sys

import pytest

from tests.support.cli import opsrepo, replace_once, repository_with

KERNEL = "ops/experimental/math/add_custom/op_kernel/add_custom.h"


def until(process, words):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if words in line:
            return "".join(lines)
    pytest.fail(f"it ended before {words!r}:\n{''.join(lines)}")


def test_each_save_gets_its_own_verdict_and_reports_start_no_run(tmp_path):
    root = repository_with(tmp_path, "add_custom")
    words = ["run_example", "add_custom", "eager", "--watch", "--json", "ops/verdict.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell's background jobs ignore Ctrl-C.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes}
    with subprocess.Popen([sys.executable, "-m", "opsrepo", *words], cwd=root, **options) as process:
        try:
            assert "PASSED" in until(process, "Watching")
            replace_once(root / KERNEL, "AscendC::Add(", "AscendC::Ad(")
            assert "add_custom.h changed" in until(process, "changed")
            assert "error" in until(process, "Watching")
            replace_once(root / KERNEL, "AscendC::Ad(", "AscendC::Add(")
            assert "add_custom.h changed" in until(process, "changed")
            # This save comes while the last one is being built.
            replace_once(root / KERNEL, "AscendC::Add(", "AscendC::Sub(")
            last = until(process, "FAILED").rpartition("changed")[2] + until(process, "Watching")
            assert "PASSED" not in last
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130 and "Traceback" not in process.stdout.read()
        finally:
            process.kill()


def test_it_does_not_go_with_a_debugger(tmp_path):
    done = opsrepo(repository_with(tmp_path, "add_custom"), "check", "add_custom", "--watch", "--gdb")
    assert done.returncode == 2 and "--watch does not go with --gdb" in done.stderr
