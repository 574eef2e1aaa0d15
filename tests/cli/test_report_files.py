import html
import json
import os
import shlex
from argparse import Namespace

import pytest
from markupsafe import escape

from opsrepo.cli.main import main, parser_for
from opsrepo.cli.report_files import ReportFiles


def test_a_pipe_and_a_link_are_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (link := tmp_path / "link").symlink_to("target")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        files = ReportFiles(Namespace(json=pipe, junit=link))
        files.write("json", "one")
        files.write("junit", "two")
        assert (reader.read(), pipe.is_fifo()) == ("one", True)
    assert ((tmp_path / "target").read_text(), link.is_symlink()) == ("two", True)


def test_a_report_never_replaces_the_case_file(tmp_path, capsys):
    (cases := tmp_path / "cases.json").write_text("mine")
    assert main(["-C", str(tmp_path), "st", str(cases), "--json", str(cases)]) == 2
    assert (cases.read_text(), "a file of its own" in capsys.readouterr().err) == ("mine", True)


@pytest.mark.parametrize("command", [["check", "gone"], ["st", "--ops", "gone"]])
def test_a_run_that_stops_leaves_no_earlier_pass(tmp_path, command):
    report, junit = tmp_path / "report.json", tmp_path / "report.xml"
    report.write_text('{"passed": true}')
    assert main(["-C", str(tmp_path), *command, "--json", str(report), "--junit", str(junit)]) == 2
    assert json.loads(report.read_text())["passed"] is False
    assert "<failure message=\"no operator named 'gone'" in junit.read_text()


@pytest.mark.parametrize("command", ["build", "pkg", "st", "survey", "ut"])
def test_a_second_ops_option_adds_to_the_first(command):
    assert parser_for(command, "opsrepo").parse_args(["--ops", "a,b", "--ops=c"]).ops == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["plain", "it's <a> 算子"])
def test_a_page_names_files_from_the_root_of_the_repository(tmp_path, name):
    (root := tmp_path / name).mkdir()
    (root / "pyproject.toml").write_text("[tool.opsrepo]\n")
    others = f"{root}2/a.h /mnt{root}/a.h"
    text = f"{root}/math/a.h:3: error. replay: {shlex.join(['opsrepo', '-C', str(root), 'check'])} {others}"
    files = ReportFiles(Namespace(html=tmp_path / "page", json=tmp_path / "data", directory=root))
    files.write("html", f"<pre>{escape(text)}</pre>")
    files.write("json", text)
    page = html.unescape((tmp_path / "page").read_text())
    assert page == f"<pre>math/a.h:3: error. replay: opsrepo -C . check {others}</pre>"
    assert (tmp_path / "data").read_text() == text
