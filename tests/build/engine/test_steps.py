"""When a step runs again. These steps copy text, so that no compiler is needed."""

import os
from dataclasses import replace

import pytest

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import BuildFailed, run_steps
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.project.repository import Repository


class Chain:
    """source and the header that it names -> object, without comments -> library"""

    def __init__(self, root, compiler):
        self.context = BuildContext(Repository.open(root), DEFAULT_SOC, compiler)
        self.source, self.header = root / "source", root / "header"
        self.object, self.library = self.context.build_dir / "object", self.context.build_dir / "library"
        self.source.write_text("header")
        self.header.write_text("one")
        self.while_compiling = lambda: None
        self.steps = [
            Step("compile", "a", self.compile, [self.source], [self.object]),
            Step("link", "a", self.link, [self.object], [self.library]),
        ]

    def compile(self):
        header = self.source.with_name(self.source.read_text())
        self.object.write_text(header.read_text().partition("#")[0])
        self.while_compiling()
        return StepResult(frozenset([header]))

    def link(self):
        self.library.write_text(self.object.read_text())

    def build(self):
        return [step.kind for step in run_steps(self.context, self.steps)], self.library.read_text()


@pytest.fixture
def chain(tmp_path, compiler):
    built = Chain(tmp_path, compiler)
    assert built.build() == (["compile", "link"], "one")
    return built


def test_nothing_runs_twice_even_after_a_touch(chain):
    assert chain.build() == ([], "one")
    chain.header.write_text("one")
    assert chain.build() == ([], "one")


def test_a_reported_header_counts_even_if_its_size_and_time_are_kept(chain):
    before = chain.header.stat()
    chain.header.write_text("two")
    os.utime(chain.header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert chain.build() == (["compile", "link"], "two")


def test_an_unchanged_output_spares_its_dependents(chain):
    chain.header.write_text("one# a comment")
    assert chain.build() == (["compile"], "one")


def test_a_header_may_be_renamed(chain):
    chain.header.rename(chain.header.with_name("other"))
    chain.source.write_text("other")
    assert chain.build() == (["compile"], "one")
    assert chain.build() == ([], "one")


def test_a_generated_header_may_be_renamed_by_an_earlier_step(chain):
    def generate():
        chain.header.rename(chain.header.with_name("other"))
        chain.source.write_text("other")

    chain.steps[0] = replace(chain.steps[0], after=["generate:a"])
    chain.steps.append(Step("generate", "a", generate))
    assert chain.build() == (["generate", "compile"], "one")


def test_a_new_shared_header_changes_the_settings(tmp_path, compiler):
    def settings():
        return BuildContext(Repository.open(tmp_path), DEFAULT_SOC, compiler).settings()

    (tmp_path / "common/inc/log").mkdir(parents=True)
    before = settings()
    (tmp_path / "common/inc/log/.log.h.swp").touch()
    assert settings() == before
    (tmp_path / "common/inc/log/log.h").touch()
    assert settings() != before


def test_changed_settings_count(chain):
    chain.steps[1] = replace(chain.steps[1], settings="-O3")
    assert chain.build() == (["link"], "one")


def test_an_output_left_by_a_killed_build_is_not_trusted(chain):
    chain.object.write_text("from an edit that was undone")
    assert chain.build() == (["compile"], "one")


def test_an_edit_during_the_build_is_not_lost(chain):
    chain.header.write_text("two")
    chain.while_compiling = lambda: chain.header.write_text("three")
    assert chain.build()[1] == "two"
    chain.while_compiling = lambda: None
    assert chain.build() == (["compile", "link"], "three")


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"deps:": \xff'])
def test_damaged_state_costs_a_rebuild(chain, damage):
    for state in (chain.context.build_dir / "state").glob("*.json"):
        state.write_bytes(damage)
    assert chain.build() == (["compile", "link"], "one")


def test_one_fault_in_two_steps_is_reported_once_and_stops_their_dependents(chain):
    def failing(name):
        def action():
            raise OpsrepoError(f"cannot compile {name}:\nshared.h:1: error: oops")

        return Step("compile", name, action)

    steps = [
        failing("b"),
        failing("c"),
        replace(chain.steps[1], settings="new", after=["compile:b"], action=pytest.fail),
    ]
    with pytest.raises(BuildFailed) as raised:
        run_steps(chain.context, steps, keep_going=True)
    assert sorted(raised.value.failures) == ["compile:b", "compile:c"]
    assert str(raised.value).count("oops") == 1
