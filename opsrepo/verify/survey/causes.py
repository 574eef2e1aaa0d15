"""Says whose a failure is. Where the evidence does not settle that, the outcome is "undecided".

Code that fails here may build with CANN, whose headers and CMake macros are more than ours. So a failure is the
operator's only if no toolkit could make it go away.
"""

import re
from collections.abc import Collection
from pathlib import Path

from opsrepo.build.engine.runner import BuildFailed
from opsrepo.files import read_text
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.model.finding import Finding
from opsrepo.runtime.journal import Refusal
from opsrepo.runtime.status import Status
from opsrepo.toolchain.errors.missing_apis import MissingApi, full_text
from opsrepo.toolchain.parts import PACKAGE
from opsrepo.toolchain.toolkits.acl import ACL_INCLUDE
from opsrepo.verify.example import ExampleRun
from opsrepo.verify.survey.verdict import Cause, Outcome

NO_LAUNCH = "no example launched the operator's kernel"

_MESSAGE_LINES = 30
_SUMMARY_LENGTH = 100

_COMPILER_ERROR = re.compile(r"^(?P<file>.+?):(?P<line>\d+):(?:\d+:)? (?:fatal )?error: (?P<text>.*)$", re.MULTILINE)
_MISSING_HEADER = re.compile(r"'?(\S+?)(?:: No such file|' file not found)")
_MISSING_NAME = re.compile(
    r"(?:undefined reference to|undefined symbol:|has no member named|no member named|undeclared identifier"
    r"|unknown type name) [`']?([\w:]+)"
    r"|'([\w:]+)' (?:was not declared|has not been declared|does not name a|is not a member|in namespace)"
)
_NO_OVERLOAD = re.compile(r"no matching (?:member )?function for call to '([\w:]+)")
# Not "expected ...", which an unknown type or a differently written macro causes too.
_WRONG_ANYWHERE = re.compile(r"stray |missing terminating|unterminated |invalid preprocessing")
_WRONG_IN_ANY_CMAKE = re.compile(r"is never closed|has no closing '\)'|expected a CMake command|expected '\(' after")
_WRONG_ARGUMENTS = re.compile(r"too (?:few|many) arguments to function|cannot convert|invalid conversion")
_DECLARED_AT = re.compile(r"^(.+?):\d+:\d+: note: +(?:declared here|initializing argument).*", re.MULTILINE)
_ACLNN_NAME = re.compile(r"aclnn|acl(?:Create|Destroy)?(?:Tensor|Scalar|OpExecutor)$")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+\.h\w*)[">]', re.MULTILINE)
_TOOLKIT_HEADER = re.compile(
    r"(acl|aclnn_kernels|opdev|exe_graph|graph|ge|register|tiling|platform|op_common|adv_api|basic_api|lib|runtime)/"
    r"|kernel_(operator|utils|tensor)"
)
_TOOLKIT_SCOPE = re.compile(r"\b(AscendC|ge|gert|fe|op|l0op|platform_ascendc|matmul_tiling)(::|')|\bacl(?!nn)[a-zA-Z]")
_NOT_EMULATED = re.compile(r"emulat|opsrepo|not implemented")
_REFUSED_AS_NOT_EMULATED = re.compile(r"not emulate|not implemented")


def of_build(error: OpsrepoError, root: Path | None = None) -> Cause:
    """With the repository's root, its sources count as evidence too."""
    if isinstance(error, BuildFailed):
        error = next(iter(error.failures.values()))
    text = re.sub("[‘’]", "'", full_text(error))
    message = "\n".join(text.splitlines()[:_MESSAGE_LINES])
    if isinstance(error, MissingApi):
        first = error.findings[0]
        return Cause("our gap", first.message, "\n".join(map(str, error.findings)), first.file, first.line)
    if found := _COMPILER_ERROR.search(text):
        message = "\n".join(text[found.start() :].splitlines()[:_MESSAGE_LINES])
        outcome, summary = _of_diagnostic(found["text"])
        if outcome == "operator's fault" and found["file"].startswith(str(PACKAGE)):
            outcome = "undecided"
        elif root and (fault := _fault_of_example(root / found["file"], found["text"], message)):
            outcome, summary = "operator's fault", fault
        return Cause(outcome, summary, message, found["file"], int(found["line"]))
    if linked := re.search(r"undefined (reference|symbol).*", text):
        return Cause(*_of_diagnostic(linked[0]), message)
    if isinstance(error, UsageError):
        if _WRONG_IN_ANY_CMAKE.search(text):
            return Cause("operator's fault", "a syntax error in its CMake files", message)
        return Cause("undecided", "opsrepo cannot use its CMake files, definition or layout", message)
    return Cause("undecided", "the build failed", message)


def _of_diagnostic(text: str) -> tuple[Outcome, str]:
    if header := _MISSING_HEADER.match(text):
        return "our gap" if _TOOLKIT_HEADER.match(header[1]) else "undecided", f"no header {header[1]}"
    if missing := _MISSING_NAME.search(text):
        name = missing[1] or missing[2]
        summary = f"nothing {'defines' if text.startswith('undefined') else 'declares'} {name}"
        if _acl_declares(name):
            return "undecided", f"{name} is not declared where it is used"
        # The members of a graph operator's class come from its own prototype.
        if "did you mean" not in text and "class ge::op::" not in text and _TOOLKIT_SCOPE.search(text):
            return "our gap", summary
        return "undecided", summary
    if call := _NO_OVERLOAD.search(text):
        return "undecided", f"no form of {call[1]} takes these arguments"
    if _WRONG_ANYWHERE.match(text):
        return "operator's fault", "a syntax error"
    return "undecided", _shortened(text)


def _fault_of_example(source: Path, diagnostic: str, message: str) -> str | None:
    """An example includes little, so what it can see is known."""
    if not (source.name.startswith("test_aclnn_") and source.is_file()):
        return None
    # The notes of the first error end where the next starts.
    note = _DECLARED_AT.search(re.split(r": (?:fatal )?error: ", message)[1])
    if note and _WRONG_ARGUMENTS.match(diagnostic) and (call := re.search(r" (aclnn\w+)\(", diagnostic + note[0])):
        # Only a header that the operator ships counts. One that we generated could be wrong.
        folder = next((each.parent for each in source.parents if each.name == "examples"), source.parent)
        if any(folder.rglob(Path(note[1]).name)):
            return f"its example calls {call[1]} with other arguments than its own header declares"
    if not (missing := _MISSING_NAME.search(diagnostic)):
        return None
    name, headers = missing[1] or missing[2], set(_INCLUDE.findall(read_text(source))) - {"acl/acl.h"}
    if _ACLNN_NAME.match(name) and not headers:
        return f"its example uses {name}, and includes no aclnn header"
    is_status = name == "ACLNN_SUCCESS" or name.startswith("ACLNN_ERR_")
    if is_status and all(Path(header).name.startswith("aclnn_") for header in headers):
        return f"{name} is used without aclnn/opdev/op_errno.h"
    return None


def _acl_declares(name: str) -> bool:
    """Then an #include may be missing from the source, or from one of our headers."""
    word = re.compile(rb"\b%b\b" % name.encode())
    return name.startswith(("acl", "ACL")) and any(word.search(each.read_bytes()) for each in ACL_INCLUDE.rglob("*.h"))


def of_finding(finding: Finding) -> Cause:
    """[unsupported] covers both what opsrepo lacks and what the SoC lacks."""
    if finding.kind == "unsupported" and _NOT_EMULATED.search(" ".join((finding.message, *finding.details))):
        return Cause("our gap", _shortened(finding.message), str(finding), finding.file, finding.line)
    return Cause("operator's fault", f"[{finding.kind}]", str(finding), finding.file, finding.line)


def of_run(
    run: ExampleRun, op_types: Collection[str], example: str, printed: str, generated_api: bool = False
) -> Cause | None:
    """`generated_api` says that no hand-written aclnn code stands between the example and the definition."""
    if errors := [finding for finding in run.journal.findings if finding.severity == "error"]:
        return of_finding(errors[0])
    if (problem := run.problem(op_types)) is None:
        return None
    outcome: Outcome = "undecided"
    refusals = sorted(run.journal.refusals, key=lambda refusal: not refusal.fatal)
    if run.exit_status is None:
        summary, problem = "out of time running an example", "--timeout changes the limit."
    elif refusals:
        refusal = refusals[0]
        outcome, summary = _of_refusal(refusal, op_types if generated_api else ())
        problem = f"{refusal.function} returned {refusal.status}: {refusal.message}"
    elif run.journal.unfinished:
        summary = "the device process ended during a launch"
    elif run.exit_status == 0:
        summary, problem = NO_LAUNCH, f"{problem}\n{run.launches_text()}"
    else:
        summary = "the example crashed" if run.exit_status < 0 else "the example reported a failure"
    return Cause(outcome, summary, "\n".join([problem, *printed.splitlines()[-_MESSAGE_LINES:]]), example)


def _of_refusal(refusal: Refusal, generated_types: Collection[str]) -> tuple[Outcome, str]:
    if refusal.status == Status.INTERNAL_ERROR:
        return "our gap", "the runtime failed"
    if "built-in" in refusal.message:
        return "our gap", "the built-in layer lacks an operator or a form"
    if _REFUSED_AS_NOT_EMULATED.search(refusal.message):
        return "our gap", _shortened(refusal.message.partition("\n")[0])
    if refusal.status == Status.TILING_ERROR:
        # Tiling decides by what the platform tells it, and is found through our reading of CMake.
        return "undecided", "its tiling is missing, or refuses its own example"
    if refusal.status == Status.RT_PARAM_INVALID and refusal.function.startswith(("aclrtMem", "aclrtFree")):
        return "operator's fault", "its example misuses device memory"
    is_own_call = refusal.function in (f"aclnn{name}GetWorkspaceSize" for name in generated_types)
    if is_own_call and refusal.status in (Status.PARAM_INVALID, Status.PARAM_NULLPTR):
        return "operator's fault", "its example passes wrong arguments"
    return "undecided", f"a call was refused with {refusal.status}"


def _shortened(text: str) -> str:
    return text if len(text) <= _SUMMARY_LENGTH else f"{text[: _SUMMARY_LENGTH - 3]}..."
