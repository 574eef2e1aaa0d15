"""One error of the compiler, told at the user's own line and in the toolkit's names."""

import re
from collections.abc import Iterator
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.errors import OpsrepoError
from opsrepo.toolchain.compiler import is_system_header
from opsrepo.toolchain.cpp_text import join_template_arguments, split_arguments
from opsrepo.toolchain.errors.diagnostics import Diagnostic, Message, is_users

_FORMS_SHOWN = 6
_NOTES_SHOWN = 3
_LINE_LENGTH = 300
_DECLARATION_LINES = 6

_RESPELT = (
    (r"(?:, )?(?:(?:::)?opsrepo::Site\b[^,()]*(?:\(\))?|OPSREPO_SITE)(?=\))", ""),
    (r"(?:opsrepo::)?Float16<10> ?(?=>)|(?:opsrepo::)?Float16<10>", "half"),
    (r"(?:opsrepo::)?Float16<7> ?(?=>)|(?:opsrepo::)?Float16<7>", "bfloat16_t"),
    (r"(?:::)?opsrepo::Byte\b", "uint8_t"),
    (r"\b(?:AscendC|opsrepo)::(?=\w+(?:<|::))", ""),
    (r"(?<=^static_assert failed) due to requirement '.*' (?=\")", ": "),
    (r"; \w+_t = [\w ]+(?=[;\]])| \[-fpermissive\]", ""),
)
_MIXED_TYPES = re.compile(r"deduced conflicting types for parameter '(\w+)' \('(.*?)'.* (?:and|vs\.) '(.*?)'")
_ABOUT_THE_COUNT = re.compile(r"candidate expects|requires .*argument")
"""Such a count includes the parameter that carries the caller's line."""
_SAYS_NOTHING = re.compile(r"declared here|deduction/substitution failed|evaluates to|possible target")


def told(error: Diagnostic, root: Path) -> Iterator[str]:
    place = error.place(root)
    yield _line(place, "error", error.said.text)
    yield from excerpt(error, root)
    instantiations = (each for each in error.trail if is_users(each, root) and "instantiation" in each.text)
    caller = next(instantiations, None)
    if caller and caller is place:
        yield f"    {_plain(re.sub(',? (required from|requested) here$', '', caller.text))}"
    elif caller and (caller.file, caller.line) != (place.file, place.line):
        yield _line(caller, "note", caller.text)
    if any(note.text.startswith("candidate") for note in error.notes):
        yield from _candidates(error, root)
        return
    notes = [note for note in error.notes if is_users(note, root) or not _SAYS_NOTHING.search(note.text)]
    for note in notes[:_NOTES_SHOWN]:
        yield _line(note, "note", note.text) if is_users(note, root) else f"    {_plain(note.text)}"


def excerpt(error: Diagnostic, root: Path) -> Iterator[str]:
    """From the file itself, since the compiler may have seen preprocessed text."""
    place = error.place(root)
    lines, first = _lines_of(place, root), place.line
    if not 0 < place.line <= len(lines):
        return
    # g++ misses a semicolon only at the next statement.
    if re.match("expected .*';' before", error.said.text) and not lines[first - 1][: place.column - 1].strip():
        first = next((number for number in range(first - 1, 0, -1) if lines[number - 1].strip()), first)
    for number in sorted({first, place.line}):
        yield _clipped(f"{number:5} | {lines[number - 1].rstrip()}")


def _candidates(error: Diagnostic, root: Path) -> Iterator[str]:
    """The forms that the toolkit's function has, or why the user's own do not fit."""
    forms: dict[tuple[str, int], tuple[str, str]] = {}
    own: list[str] = []
    for candidate, reason in _with_reasons(error.notes):
        if is_users(candidate, root):
            own.append(_line(candidate, "note", ": ".join(dict.fromkeys([candidate.text, reason]))))
        elif not is_system_header(candidate.file, str(root)) and (form := _form(candidate, root)):
            forms[candidate.file, candidate.line] = form, reason
    yield from own[:_NOTES_SHOWN]
    # Forms on tensors are the usual ones, and the simplest of them is declared first.
    ordered = [forms[key] for key in sorted(forms, key=lambda key: ("Tensor<" not in forms[key][0], key))]
    if not ordered:
        return
    if mixed := next(filter(None, (_MIXED_TYPES.search(reason) for _, reason in ordered)), None):
        yield _plain(f"    The arguments' types differ: {mixed[1]} cannot be both {mixed[2]} and {mixed[3]}.")
    elif (reason := ordered[0][1]) and not _ABOUT_THE_COUNT.search(reason):
        yield f"    For its first form: {_plain(re.sub('^candidate [^:]*: ', '', reason))}"
    distinct = list(dict.fromkeys(form for form, _ in ordered))
    yield "    Its forms:" if len(distinct) <= _FORMS_SHOWN else f"    {_FORMS_SHOWN} of its {len(distinct)} forms:"
    yield from (f"      {form}" for form in distinct[:_FORMS_SHOWN])


def _with_reasons(notes: list[Message]) -> list[tuple[Message, str]]:
    """clang++ gives the reason in the candidate's note, and g++ in those after it."""
    found: list[tuple[Message, str]] = []
    for note in notes:
        if note.text.startswith("candidate") and not note.text.startswith("candidate expects"):
            found.append((note, note.text))
        elif found and not _SAYS_NOTHING.search(note.text) and found[-1][1].startswith("candidate: "):
            found[-1] = found[-1][0], note.text
    return [(note, "" if reason.startswith("candidate: ") else reason) for note, reason in found]


def _form(candidate: Message, root: Path) -> str | None:
    """As our header declares it, with the parameters' names. A macro's call declares only wrappers."""
    text = "\n".join(_lines_of(candidate, root)[candidate.line - 1 :][:_DECLARATION_LINES])
    found = re.match(r"(?:template <.*?> )?[^(){}\n]*?\b(operator\S+?|\w+)\(", text)
    if not found or found[1].startswith("OPSREPO_"):
        return None
    parameters = join_template_arguments(split_arguments(text, found.end())[0])
    shown = [each for each in parameters if not re.search(r"\bSite\b|OPSREPO_SITE", each)]
    spelled = re.sub(r"\bconst |&|\bAscendC::", "", ", ".join(shown))
    return _plain(f"{found[1]}({re.sub(r'(::opsrepo::)?Byte ', 'uint8_t ', spelled)})")


def _lines_of(message: Message, root: Path) -> list[str]:
    try:
        return read_text(root / message.file).split("\n") if message.line else []
    except (OpsrepoError, OSError):
        return []


def _line(place: Message, kind: str, text: str) -> str:
    at = ":".join(str(each) for each in (place.file, place.line, place.column) if each)
    return f"{at}{': ' if at else ''}{kind}: {_plain(text.removesuffix(': '))}"


def _plain(text: str) -> str:
    for pattern, replacement in _RESPELT:
        text = re.sub(pattern, replacement, text)
    return _clipped(text)


def _clipped(text: str) -> str:
    return text if len(text) <= _LINE_LENGTH else f"{text[: _LINE_LENGTH - 3]}..."
