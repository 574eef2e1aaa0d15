from pathlib import Path

import pytest

from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.verify.direct_launch import DirectProgram


@pytest.fixture(scope="module")
def run(compiler, tmp_path_factory):
    program = DirectProgram([Path(__file__).parent / "programs/stream_order.asc"], "npu", DEFAULT_SOC)
    library = tmp_path_factory.mktemp("streams") / "program"
    program.build(compiler, library)
    return lambda scenario: program.run(library, [scenario], {})


@pytest.mark.parametrize(
    "scenario", ["same stream", "shared input", "event", "host waits for event", "destroyed", "plain copy"]
)
def test_ordered_programs_hear_nothing(run, capfd, scenario):
    assert run(scenario).problem is None
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ("other stream", "move reads an output of move on another stream"),
        ("early event", "move reads an output of move on another stream"),
        ("free", "aclrtFree frees an input of move before"),
        ("overwrite", "aclrtMemcpy writes an input of move before"),
        ("pinned copy", "aclrtFree frees an "),
    ],
)
def test_memory_is_used_too_early(run, capfd, scenario, words):
    finding = run(scenario).findings[0]
    assert f"warning: [stream-order] {words}" in capfd.readouterr().err
    line = Path(finding.file).read_text().splitlines()[finding.line - 1]
    assert finding.file.endswith("stream_order.asc") and words.split()[0] in line


def test_the_documented_statuses(run, capfd):
    run("codes")
    assert capfd.readouterr().out == "100000 207000 100000 100000 100000 107003"
