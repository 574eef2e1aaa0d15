"""Compares the pages with the product and with each other, without building anything."""

import os
import re
import shlex

import pytest

from opsrepo.cli.commands import command_names, load_command
from opsrepo.cli.main import parser_for
from opsrepo.cli.reference import reference
from tests.support.cli import ROOT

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


def test_every_command_line_in_any_page_is_one_that_opsrepo_takes():
    """A line with a bracket is a synopsis."""
    pattern = r"(?m)^(?:    )?(?:opsrepo|doit) ((?:-C \S+ )?[a-z_]+ [^[\n]*)$"
    lines = [line for page in PAGES for line in re.findall(pattern, without_prose(page))]
    assert len(lines) > 50
    for line in lines:
        name, *arguments = shlex.split(re.sub(r"^-C \S+ |<<EOF", "", line), comments=True)
        assert_takes(name, arguments)


@pytest.mark.parametrize(
    "page", ["README.zh-CN.md", *sorted(map(str, ROOT.glob("docs/zh-CN/*.md")))], ids=os.path.basename
)
def test_a_chinese_page_has_the_commands_and_structure_of_the_english_one(page):
    def outline(path):
        text = re.sub(r"(?s)```.*?```", "", path.read_text("utf-8"))
        return (
            [(language, re.sub(r" +# .*", "", code)) for language, code in blocks(path)],
            re.findall(r"(?m)^(#+ |\||- |    \S.*)", text),
            set(re.findall(r"`([^`#\n]+)`", re.sub(r"`#.*?`", "", text))),
            sorted(os.path.basename(link.partition("#")[0]) for link in links(path)[1:]),
        )

    chinese = ROOT / page
    english = (chinese.parent / links(page)[0]).resolve()
    assert (english.parent / links(english)[0]).resolve() == chinese
    for translated, original in zip(outline(chinese), outline(english), strict=True):
        assert translated == original


def test_the_figures_in_the_readme_are_those_of_their_page():
    page = (ROOT / "docs/reference/compatibility.md").read_text("utf-8")
    stages = [re.findall(r"(?m)^\| (?:Compiled|Ran their own kernel).*? (\d+)", part) for part in page.split("\n## ")]
    for readme in ("README.md", "README.zh-CN.md"):
        rows = re.findall(r"(?m)\| (\d+) \| (\d+) \|$", (ROOT / readme).read_text("utf-8"))
        assert rows and all(list(row) in stages for row in rows)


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
