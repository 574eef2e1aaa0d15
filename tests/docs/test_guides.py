"""Runs the commands that the README, the guides and some reference pages show."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.docs.test_manual import blocks
from tests.support.cli import repository_with, run, succeeded
from tests.support.packages import write_tree


def follow(shown, tmp_path):
    """Types the blocks into one shell. Each line of a `text` block must be in what the block before it printed."""
    python, checkout = shlex.quote(sys.executable), repository_with(tmp_path / "checkout", "arange")
    stand_ins = {
        "bin/opsrepo": f'exec {python} -m opsrepo "$@"',
        "bin/doit": f'exec {python} -m doit "$@"',
        # .ci/run itself runs the real build.sh, and `test` is what is running now.
        "checkout/build.sh": '[ "$1" = test ] || exec opsrepo "$@"',
        "checkout/.venv/bin/activate": "",
    }
    for name, line in stand_ins.items():
        (write_tree(tmp_path, {name: f"#!/bin/sh\n{line}\n"}) / name).chmod(0o755)
    script, expected = ["exec 2>&1"], []
    for language, text in shown:
        if language == "text":
            expected[-1] = re.split(r"\n|\.\.\.", text)
            continue
        code = f"{python} -c {shlex.quote(text)}" if language == "python" else text
        script += [re.sub(r"(?m)^(.*?) +# fails$", r"\1 && exit 9 || [ $? = 1 ]", code), "echo @@@"]
        expected.append([])
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    done = run(["bash", "-ec", "\n".join(script)], cwd=checkout, PATH=path, HOME=tmp_path)
    for lines, printed in zip(expected, succeeded(done).stdout.split("@@@")[:-1], strict=True):
        assert [line for line in lines if line not in printed] == [], printed
    return done.stdout


def test_the_readme(tmp_path):
    follow(blocks("README.md"), tmp_path)


def test_the_tutorial(tmp_path):
    follow(blocks("docs/guides/tutorial.md"), tmp_path)


@pytest.mark.skipif(not Path("/usr/include/gtest").is_dir(), reason="needs GoogleTest")
def test_the_guide_to_a_row_wise_operator(tmp_path):
    follow(blocks("docs/guides/row-wise.md"), tmp_path)


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_the_guide_to_debugging(tmp_path):
    follow(blocks("docs/guides/debugging.md"), tmp_path)


def test_each_step_of_the_guide_to_tuning_lowers_the_estimate(tmp_path):
    printed = follow(blocks("docs/guides/tuning.md"), tmp_path)
    first, second, third = map(float, re.findall(r"Estimated time: ([\d.]+) µs", printed.replace(",", "")))
    assert first > second > third


@pytest.mark.skipif(not shutil.which("clangd"), reason="needs clangd")
def test_the_guide_to_editors(tmp_path):
    follow(blocks("docs/guides/editors.md"), tmp_path)


def test_the_pages_on_packages_graphs_and_build_sh(tmp_path):
    pages = ("packages", "graph-mode", "build-sh")
    packages, graphs, build_sh = (
        [each for each in blocks(f"docs/reference/{page}.md") if each[0] == "sh"] for page in pages
    )
    own_program = "opsrepo install build_out/*.run; cp ops/*/*/arange/examples/test_aclnn_arange.cpp main.cpp"
    runs = [("sh", "./a.out"), ("text", "PASSED")]
    follow([packages[0], ("sh", own_program), packages[1], *runs, graphs[0], *build_sh], tmp_path)
