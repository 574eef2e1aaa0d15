"""Whatever befalls a build, the next one gives what a clean build gives, and no process stays behind."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from opsrepo.toolchain.cache import steps_folder
from opsrepo.toolchain.processes import tied
from tests.support import tiny
from tests.support.cli import ROOT

STALLING = """#!/bin/sh
# Stands for a compiler that has written half of the kernel's object, and whose child takes long.
case "$*" in *entry.opsrepo.cpp*) ;; *) exec "$@" ;; esac
for output; do :; done
echo half > "$output"
sleep 600 &
echo $$ $! > "$0.tmp" && mv "$0.tmp" "$0.pids"
wait
"""


def start(root, *flags, variables=(), **options):
    command = [sys.executable, "-m", "opsrepo", "-C", root, "pkg", *flags]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **dict(variables)}
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_build_that_is_ended(clean, checkout, tmp_path, ending):
    launcher, pids = tmp_path / "stalling", tmp_path / "stalling.pids"
    launcher.write_text(STALLING)
    launcher.chmod(0o755)
    original = (checkout / tiny.FACTOR).read_text()
    (checkout / tiny.FACTOR).write_text("#define FACTOR 99\n")
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with start(checkout, "--rule_launch", launcher, **options) as build:
        try:
            wait_until(lambda: pids.exists() or build.poll() is not None)
            build.send_signal(ending)
            printed = build.communicate(timeout=300)[1]
        finally:
            build.kill()
    assert (build.returncode, "interrupted" in printed) == ((130, True) if ending == signal.SIGINT else (-9, False))
    assert "Traceback" not in printed
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
    (checkout / tiny.FACTOR).write_text(original)
    assert tiny.package(checkout) == clean.package


def test_a_definition_that_hangs_ends_with_the_build(checkout, tmp_path):
    pid = tmp_path / "pid"
    hanging = f'static int hangs = system("echo $PPID > {pid}.tmp && mv {pid}.tmp {pid}") + sleep(600);'
    with (checkout / tiny.OPERATOR / "op_host/tiny_def.cpp").open("a") as definition:
        definition.write(f"#include <unistd.h>\n{hanging}\n")
    with start(checkout) as build:
        wait_until(lambda: pid.exists() or build.poll() is not None)
        build.kill()
    wait_until(lambda: not is_running(pid.read_text().strip()))


FORK = "tied_fork(lambda: os.system('echo $$; exec sleep 600'), group=True) as p: p.join()"


@pytest.mark.parametrize("block", ["tied(['sleep', '600']) as p: print(p.pid, flush=True); p.wait()", FORK])
def test_a_program_ends_with_the_process_that_ran_it(block):
    code = f"import os\nfrom opsrepo.toolchain.processes import tied, tied_fork\nwith {block}"
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert is_running(pid)
        parent.kill()
    wait_until(lambda: not is_running(pid))


def test_what_a_program_leaves_in_its_group_ends_with_the_block():
    code = "import subprocess; print(subprocess.Popen(['sleep', '600']).pid)"
    with tied([sys.executable, "-c", code], group=True, stdout=subprocess.PIPE) as process:
        pid = int(process.stdout.readline())
        assert process.wait() == 0 and is_running(pid)
    wait_until(lambda: not is_running(pid))


@pytest.mark.parametrize(("room", "cache_limit"), [(2000, "0"), (60_000, "1G")])
def test_a_disk_that_refuses_writes(clean, checkout, room, cache_limit):
    """A limit on the size of files stands in for a full disk, which only root can make."""
    options = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}
    with start(checkout, variables={"OPSREPO_CACHE_LIMIT": cache_limit}, **options) as build:
        printed = build.communicate()[1]
    assert build.returncode == 1
    assert "opsrepo: error:" in printed
    assert "Traceback" not in printed
    assert tiny.package(checkout) == clean.package


def test_damaged_state_outputs_and_cache_entries(clean, checkout):
    started = time.time() - 1
    assert tiny.package(checkout) == clean.package
    objects = [path.read_bytes() for path in (checkout / "build").rglob("*.o")]
    entries = [
        entry
        for entry in steps_folder().glob("*/[!.]*")
        if entry.stat().st_mtime >= started and any(data in entry.read_bytes() for data in objects)
    ]
    assert entries
    generator = random.Random(0)
    built = [path for folder in ("build", "build_out") for path in (checkout / folder).rglob("*") if path.is_file()]
    for path in (*entries, *built):
        if data := bytearray(path.read_bytes()):
            data[generator.randrange(len(data))] ^= 1
            path.write_bytes(data)
    assert tiny.package(checkout) == clean.package


def test_two_builds_at_once(clean, checkout):
    builds = [start(checkout, variables={"OPSREPO_CACHE_LIMIT": "0"}) for _ in range(2)]
    for build in builds:
        printed = build.communicate()[1]
        assert build.returncode == 0, printed
    assert next((checkout / "build_out").glob("*.run")).read_bytes() == clean.package
    assert tiny.package(checkout) == clean.package


def test_a_checkout_that_is_copied_or_moved_with_its_build(clean, checkout, tmp_path):
    assert tiny.package(checkout) == clean.package
    copy = shutil.copytree(checkout, tmp_path / "copy")
    (copy / tiny.OFFSET).write_text("#define OFFSET 8\n")
    assert tiny.call(copy, 5) == 23
    moved = checkout.rename(tmp_path / "moved")
    assert tiny.package(moved) == clean.package
    assert not checkout.exists()


def test_a_repeated_pkg_notices_what_lies_outside_the_repository(clean, checkout, tmp_path, capfd):
    outside = tmp_path / "outside.h"
    outside.write_text("#define FACTOR 3\n")
    (checkout / tiny.FACTOR).write_text('#include "../../../outside.h"\n')
    first = tiny.package(checkout)
    receipt = (checkout / "build/pkg.receipt").stat()
    said = capfd.readouterr().out
    shutil.rmtree(checkout / "build/ascend910b/state")
    assert tiny.package(checkout) == first
    assert capfd.readouterr().out == said
    assert not (checkout / "build/ascend910b/state").exists()
    outside.write_text("#define FACTOR 4\n")
    assert tiny.package(checkout) not in (None, first)
    assert (checkout / "build/pkg.receipt").stat() != receipt
