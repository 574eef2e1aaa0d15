from pathlib import Path

from opsrepo.codegen.support_table import COMMAND, support_table


def test_the_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "instructions.md"
    assert page.read_text(encoding="utf-8") == support_table(), f"run: {COMMAND}"


def test_a_row_gives_the_dtypes_and_how_other_socs_differ():
    row = next(line for line in support_table().splitlines() if "`ShiftLeft`, " in line)
    assert "| int16, uint16, int32, uint32 |" in row
    assert "ascend950: also int8, uint8, int64, uint64" in row and "ascend310p: absent" in row
