"""Runs what the README, the tutorial and some reference pages show, and holds the other pages to the product."""

import os
import re
import shlex
import sys

import pytest

from opsrepo.cli.commands import command_names, load_command
from opsrepo.cli.main import parser_for
from opsrepo.cli.reference import reference
from tests.support.cli import ROOT, repository_with, run, succeeded
from tests.support.packages import write_tree

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", (ROOT / page).read_text("utf-8"))


def links(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", (ROOT / page).read_text("utf-8"))
    return re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', text)


def without_prose(page):
    indented = re.findall(r"(?m)^    \S.*", page.read_text("utf-8"))
    return "\n".join([*indented, *(text for language, text in blocks(page) if language == "sh")]).replace("\\\n", "")


def assert_takes(name, arguments):
    _, unknown = parser_for(name, "opsrepo").parse_known_intermixed_args(arguments)
    assert not unknown or getattr(load_command(name), "FORWARDS_ARGUMENTS", False)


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


def test_the_readme(tmp_path):
    follow(blocks("README.md"), tmp_path)


def test_the_tutorial(tmp_path):
    follow(blocks("docs/guides/tutorial.md"), tmp_path)


def test_the_pages_on_packages_graphs_and_build_sh(tmp_path):
    pages = ("packages", "graph-mode", "build-sh")
    packages, graphs, build_sh = (
        [each for each in blocks(f"docs/reference/{page}.md") if each[0] == "sh"] for page in pages
    )
    own_program = "opsrepo install build_out/*.run; cp ops/*/*/arange/examples/test_aclnn_arange.cpp main.cpp"
    runs = [("sh", "./a.out"), ("text", "PASSED")]
    follow([packages[0], ("sh", own_program), packages[1], *runs, graphs[0], *build_sh], tmp_path)


def test_every_command_line_in_any_page_is_one_that_opsrepo_takes():
    """A line with a bracket is a synopsis."""
    pattern = r"(?m)^(?:    )?(?:opsrepo|doit) ((?:-C \S+ )?[a-z_]+ [^[\n]*)$"
    lines = [line for page in PAGES for line in re.findall(pattern, without_prose(page))]
    assert len(lines) > 50
    for line in lines:
        name, *arguments = shlex.split(re.sub(r"^-C \S+ ", "", line), comments=True)
        assert_takes(name, arguments)


def test_the_chinese_readme_shows_the_same_commands_and_pages():
    english, chinese = (
        ([re.sub(r" +#.*", "", text) for _, text in blocks(page)], sorted(links(page)[1:]))
        for page in ("README.md", "README.zh-CN.md")
    )
    assert english == chinese


def assert_leads_somewhere(link, folder, source):
    file, _, anchor = link.partition("#")
    target = folder / file if file else source
    assert target.exists(), f"{source} names {file}"
    if anchor:
        text = re.sub(r"(?s)```.*?```", "", target.read_text("utf-8").lower())
        anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in re.findall(r"(?m)^#+ (.*)", text)]
        assert anchor in anchors, f"{source} names {link}"


def test_links_and_anchors_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("ops/**/README.md")]:
        for link in links(page):
            assert_leads_somewhere(link, page.parent, page)


def test_pages_that_code_and_messages_name_exist():
    sources = [path for top in ("opsrepo", "benchmarks", "ops", ".ci") for path in (ROOT / top).rglob("*")]
    named = [
        (link, source)
        for source in [*sources, *PAGES, ROOT / "pyproject.toml", ROOT / "build.sh"]
        if source.is_file() and source.suffix != ".pyc"
        for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", source.read_text("utf-8", "replace"))
    ]
    assert sum(source.suffix == ".py" for _, source in named) > 10
    for link, source in named:
        assert_leads_somewhere(link, ROOT, source)


def test_every_page_is_in_the_index():
    pages = {str(page.relative_to(ROOT / "docs")) for page in ROOT.glob("docs/*/*.md")}
    assert pages <= set(links("docs/README.md"))


def test_the_command_reference_is_current():
    stale = "run `python -m opsrepo.cli.reference docs/reference/commands.md`"
    assert (ROOT / "docs/reference/commands.md").read_text("utf-8") == reference(), stale


@pytest.mark.parametrize("name", command_names())
def test_the_example_in_help_is_one_that_the_command_takes(name):
    first, *arguments = shlex.split(load_command(name).EXAMPLE)
    assert first == name
    assert_takes(name, arguments)
