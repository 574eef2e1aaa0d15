"""Whose a failure is, from what the compiler and the device said."""

import pytest

from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.model.finding import Finding
from opsrepo.runtime.journal import Journal, Refusal
from opsrepo.verify.example import ExampleRun
from opsrepo.verify.survey import causes

THEIRS = "operator's fault"


@pytest.mark.parametrize(
    ("diagnostic", "outcome", "summary"),
    [
        ("fatal error: opdev/new.h: No such file or directory", "our gap", "no header opdev/new.h"),
        ("fatal error: ../mine.h: No such file or directory", "undecided", "no header ../mine.h"),
        ("fatal error: mine.h: No such file or directory", "undecided", "no header mine.h"),
        ("error: ‘class gert::Shape’ has no member named ‘New’", "our gap", "nothing declares New"),
        ("error: ‘class ge::op::Own’ has no member named ‘set_attr_n’", "undecided", "nothing declares set_attr_n"),
        ("error: ‘Frobnicate’ was not declared in this scope", "undecided", "nothing declares Frobnicate"),
        ("error: use of undeclared identifier 'vfrob'", "undecided", "nothing declares vfrob"),
        ("error: ‘aclTensor’ has not been declared", "undecided", "aclTensor is not declared where it is used"),
        ("error: ‘ACLNN_SUCCESS’ was not declared", "undecided", "ACLNN_SUCCESS is not declared where it is used"),
        ("error: expected ‘;’ before ‘}’ token", "undecided", "expected ';' before '}' token"),
        ("error: #error no such core", "undecided", "#error no such core"),
        ("error: stray ‘@’ in program", THEIRS, "a syntax error"),
        ("error: no matching function for call to ‘Add(int)’", "undecided", "no form of Add takes these arguments"),
    ],
)
def test_whose_a_compile_error_is(diagnostic, outcome, summary, tmp_path):
    error = OpsrepoError(f"cannot compile a.cpp:\nIn file included from a.cpp:1:\nb.h:7:3: {diagnostic}")
    cause = causes.of_build(error, tmp_path)
    assert (cause.outcome, cause.summary, cause.place) == (outcome, summary, "b.h:7")


TOO_MANY = "too many arguments to function ‘aclnnStatus aclnnF(int)’\nbuild/include/{}:3:1: note: declared here"
CONVERSION = "cannot convert ‘a*’ to ‘b*’\n{}aclnn_written.h:3:1: note:   initializing argument 3 of ‘int aclnnF(b*)’"


@pytest.mark.parametrize(
    ("header", "diagnostic", "outcome"),
    [
        ("acl/acl.h", "‘aclnnF’ was not declared in this scope", THEIRS),
        ("aclnn_f.h", "‘aclnnF’ was not declared in this scope", "undecided"),
        ("aclnnop/aclnn_f.h", "‘ACLNN_SUCCESS’ was not declared in this scope", THEIRS),
        ("opdev/op_log.h", "‘ACLNN_SUCCESS’ was not declared in this scope", "undecided"),
        ("aclnn_written.h", TOO_MANY.format("aclnn_written.h"), THEIRS),
        ("acl/acl.h", "‘aclTensor’ has not been declared", THEIRS),
        ("aclnn_written.h", CONVERSION.format(""), THEIRS),
        ("aclnn_written.h", CONVERSION.format("a.cpp:9:1: error: another\n"), "undecided"),
        ("aclnn_generated.h", TOO_MANY.format("aclnn_generated.h"), "undecided"),
    ],
)
def test_an_example_is_at_fault_only_if_its_own_files_show_it(header, diagnostic, outcome, tmp_path):
    (tmp_path / "f/examples").mkdir(parents=True)
    (tmp_path / "f/aclnn_written.h").touch()
    (tmp_path / "f/examples/test_aclnn_f.cpp").write_text(f'#include <vector>\n#include "{header}"\n')
    error = OpsrepoError(f"f/examples/test_aclnn_f.cpp:5:1: error: {diagnostic}")
    assert causes.of_build(error, tmp_path).outcome == outcome


def test_a_cmake_form_that_we_cannot_read_is_not_the_operators_fault():
    assert causes.of_build(UsageError("CMakeLists.txt: never calls add_modules_sources().")).outcome == "undecided"


@pytest.mark.parametrize(
    ("function", "status", "message", "generated", "outcome"),
    [
        ("aclnnFGetWorkspaceSize", 161002, "F does not take int8", True, THEIRS),
        ("aclnnFGetWorkspaceSize", 161002, "F does not take int8", False, "undecided"),
        ("aclnnGGetWorkspaceSize", 161002, "G does not take int8", True, "undecided"),
        ("aclnnFGetWorkspaceSize", 161002, "views of views are not emulated", True, "our gap"),
        ("aclnnFGetWorkspaceSize", 561002, "tiling of F failed", True, "undecided"),
        ("aclrtMemcpy", 107000, "64 bytes do not fit", False, THEIRS),
    ],
)
def test_whose_a_refusal_is(function, status, message, generated, outcome):
    run = ExampleRun(1, Journal(refusals=[Refusal(function, status, message, False)]))
    assert causes.of_run(run, ["F"], "example.cpp", "", generated).outcome == outcome


@pytest.mark.parametrize(
    ("message", "outcome"),
    [("buffers at A1 are for the cube unit, which is not emulated", "our gap"), ("Add has no int8", THEIRS)],
)
def test_what_the_chip_lacks_is_no_gap_of_ours(message, outcome):
    assert causes.of_finding(Finding("k.h", 1, "error", "unsupported", message)).outcome == outcome
