"""Cached, parallel and launcher builds give what a clean build gives."""

import os
import re
import shutil
import socket
import subprocess
import time

import pytest

import opsrepo
from opsrepo.toolchain.compiler import Compiler
from tests.support import tiny
from tests.support.cli import replace_once

COMPILATIONS = 4
"""The definition, the tiling, the aclnn functions and the kernel."""


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


def test_a_parallel_build_and_another_checkout_that_shares_its_cache(clean, checkout, tmp_path, capfd):
    assert tiny.package(checkout, "-j4") == clean.package
    capfd.readouterr()
    assert tiny.package(tiny.copy_sources(checkout, tmp_path / "另一个 checkout"), "-v") == clean.package
    assert not re.search(r"tiny_def\.cpp -|tiny_tiling\.cpp -|entry\.opsrepo\.cpp", capfd.readouterr().err)


def test_findings_and_warnings_from_the_cache_name_this_checkout(checkout, tmp_path, capfd):
    replace_once(checkout / tiny.KERNEL, "in.GetValue(0)", "in.GetValue(4000)")
    (checkout / tiny.FACTOR).write_text("#define FACTOR 3\n#warning look here\n")
    assert tiny.package(checkout)
    other = tiny.copy_sources(checkout, tmp_path / "checkout-2")
    capfd.readouterr()
    assert tiny.package(other, "-v")
    printed = capfd.readouterr().err
    assert f"{other / tiny.FACTOR}:2:" in printed
    assert f"{checkout}/" not in printed
    assert "entry.opsrepo.cpp -" not in printed
    for root in (checkout, other):
        with pytest.raises(opsrepo.FindingsError) as raised:
            tiny.call(root, 5)
        assert (raised.value.findings[0].file, raised.value.findings[0].line) == (
            str(root / tiny.KERNEL),
            tiny.READ_LINE,
        )


def test_a_header_outside_the_checkout_is_not_taken_for_anothers(clean, tmp_path):
    for factor in (4, 6):
        root = tiny.copy_sources(clean.sources, tmp_path / str(factor) / "checkout")
        (root / tiny.FACTOR).write_text('#include "../../../outside.h"\n')
        (root.parent / "outside.h").write_text(f"#define FACTOR {factor}\n")
        assert tiny.call(root, 5) == 5 * factor + 1


@needs("ccache")
def test_through_ccache(clean, checkout, tmp_path):
    def counted(name):
        statistics = subprocess.check_output(["ccache", "-d", tmp_path / "ccache", "--print-stats"], text=True)
        return sum(int(line.split()[1]) for line in statistics.splitlines() if re.match(name + r"\t", line))

    variables = {"CCACHE_DIR": tmp_path / "ccache", "OPSREPO_CACHE_LIMIT": 0}
    assert tiny.package(checkout, "--ccache", "on", **variables) == clean.package
    assert counted("cache_miss") == COMPILATIONS
    shutil.rmtree(checkout / "build")
    assert tiny.package(checkout, OPSREPO_LAUNCHER="ccache", **variables) == clean.package
    assert counted(r"\w+_cache_hit") == COMPILATIONS


@pytest.fixture
def distcc_server(tmp_path):
    """Its address, and the file that it logs to."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    log = tmp_path / "distccd.log"
    command = ["distccd", "--daemon", "--no-detach", "--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}"]
    with log.open("w") as stream:
        # As root it becomes another user, who may not write to this TMPDIR.
        options = {"stderr": stream, "env": {"PATH": os.environ["PATH"]}, "start_new_session": True}
        server = subprocess.Popen([*command, "--jobs=2", "--nice=0", "--log-stderr", "--log-level=info"], **options)
    try:
        while "listening on" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.02)
        yield f"127.0.0.1:{port}/2", log
    finally:
        os.killpg(server.pid, 9)
        server.wait()


@needs("ccache", "distcc", "distccd")
def test_through_ccache_and_distcc(clean, checkout, tmp_path, distcc_server, monkeypatch):
    address, log = distcc_server
    variables = {"DISTCC_HOSTS": address, "DISTCC_FALLBACK": 0, "DISTCC_DIR": tmp_path, "CCACHE_DIR": tmp_path / "c"}
    for name, value in {**variables, "OPSREPO_CACHE_LIMIT": 0}.items():
        monkeypatch.setenv(name, str(value))
    assert tiny.package(checkout, "--rule_launch", "distcc", "--ccache", "on") == clean.package
    assert log.read_text().count("COMPILE_OK") == COMPILATIONS
    # Headers are still found out, though the server never sees them.
    monkeypatch.setenv("OPSREPO_LAUNCHER", "distcc")
    assert tiny.call(checkout, 5) == 16
    (checkout / tiny.FACTOR).write_text("#define FACTOR 4\n")
    assert tiny.call(checkout, 5) == 21
    assert log.read_text().count("COMPILE_OK") == COMPILATIONS + 2


@needs("ccache")
def test_a_launcher_in_place_of_the_compiler_does_not_hide_which_that_is(compiler, tmp_path, monkeypatch):
    name = os.path.basename(compiler.command[0])
    monkeypatch.setenv("CXX", f"ccache {name}")
    assert (Compiler().identity, Compiler().launcher) == (compiler.identity, ("ccache",))
    (tmp_path / name).symlink_to(shutil.which("ccache"))
    monkeypatch.setenv("CXX", name)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert Compiler().identity == compiler.identity
    assert Compiler().launcher[0].endswith("/ccache")


def test_builds_at_different_levels_share_no_objects(checkout):
    def objects():
        return {path: path.stat().st_ino for path in (checkout / "build").rglob("*.o")}

    plain, before = tiny.package(checkout), objects()
    assert tiny.package(checkout, "-O2") != plain
    assert before.items() < objects().items()
