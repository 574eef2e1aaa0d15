import pytest

from opsrepo.device.checks import checkers
from opsrepo.device.options import KINDS, DeviceOptions
from opsrepo.model.errors import UsageError
from tests.support.cli import ROOT


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({"OPSREPO_CHECKS": "queue,pipe_race"}, "OPSREPO_CHECKS: unknown check 'pipe_race'. Did you mean 'pipe-race'"),
        ({"OPSREPO_LOOP_SECONDS": "soon"}, "OPSREPO_LOOP_SECONDS is 'soon'"),
        ({"OPSREPO_INSTRUCTION_BUDGET": "nan"}, "OPSREPO_INSTRUCTION_BUDGET is 'nan'"),
    ],
)
def test_a_bad_setting_is_named(environment, words):
    with pytest.raises(UsageError, match=words):
        DeviceOptions.from_environment(environment)


def test_the_manual_describes_every_kind():
    manual = (ROOT / "docs/reference/findings.md").read_text()
    assert [kind for kind in KINDS if f"| `{kind}` |" not in manual] == []


def test_each_checker_is_named_after_its_kind():
    kinds = {checker.kind for checker in checkers(DeviceOptions())}
    named_by_files = set(KINDS[: KINDS.index("truncated-count")])
    assert named_by_files <= kinds <= set(KINDS)
