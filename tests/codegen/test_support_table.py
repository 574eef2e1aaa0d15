import subprocess
import sys
from pathlib import Path

from opsrepo.codegen.support_table import COMMAND, support_table


def test_the_page_is_current():
    page = Path(__file__).parents[2] / "docs/reference/instructions.md"
    assert page.read_text(encoding="utf-8") == support_table(), f"run: {COMMAND}"


def test_a_row_gives_the_dtypes_and_how_other_socs_differ():
    row = next(line for line in support_table().splitlines() if "`ShiftLeft`, " in line)
    assert "| int16, uint16, int32, uint32 |" in row
    assert "ascend950: also int8, uint8, int64, uint64" in row and "ascend310p: absent" in row


def test_the_page_does_not_depend_on_which_family_is_imported_first():
    code = "import opsrepo.device.isa.scalar.system\n"
    code += "from opsrepo.codegen.support_table import support_table\nprint(support_table(), end='')"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8", check=True)
    assert done.stdout == (Path(__file__).parents[2] / "docs/reference/instructions.md").read_text(encoding="utf-8")
