"""Gives arrays in `__ubuf__`, `__cbuf__` and so on their place. The host's compiler knows no such qualifier."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.toolchain.cpp_text import blank, code_only, join_template_arguments, split_arguments

_POSITIONS = {"ubuf": "VECCALC", "cbuf": "A1", "ca": "A2", "cb": "B2", "cc": "CO1", "fbuf": "C2PIPE2GM"}
KEEP_QUALIFIERS = [f"-D__{memory}__=__{memory}__" for memory in _POSITIONS]
"""For the preprocessor."""
_QUALIFIER = rf"__(?:{'|'.join(_POSITIONS)})__"

_TYPE = rf"(?:(?!{_QUALIFIER})[\w:]+(?:\s*<[^;{{}}]*?>)?\s+)+?"
_STRUCT = r"\w+\s*\{\s*\}\s*"
"""A struct of arrays, which is declared with empty braces."""
_FIRST_ARRAY = rf"{_QUALIFIER}\s+(?P<type>{_TYPE})(?=\w+\s*[\[,;]|{_STRUCT};)"
_DECLARATION = re.compile(
    rf"(?P<before>(?:\b(?:extern|static|volatile)\s+)*)(?:\b(?P<early>[\w:]+)\s+{_QUALIFIER}\s+(?=\w+\s*\[)|{_FIRST_ARRAY})"
    r"(?P<arrays>[^;]*);"
)
_ANY_ARRAY = re.compile(_QUALIFIER + r"\s[\w\s:<>,#]*(?:\[|\{\s*\}\s*;|\w\s+\w+\s*;)")
_ATTRIBUTE = r"\b(?:alignas|__attribute__)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_ARRAY = re.compile(r"(\w+)\s*(\[.*\]|$)", re.DOTALL)
_UNSIZED = re.compile(r"\w+\s*\[\s*\]\s*")
_OUTSIDE_A_FUNCTION = re.compile(r"(?:\b(?:namespace|extern|struct|class|union)\b[^()]*)$")


def declares_ub_arrays(files: Iterable[Path]) -> bool:
    texts = (text for text in map(read_text, files) if re.search(_QUALIFIER, text))
    return any(_ANY_ARRAY.search(blank(_ATTRIBUTE, code_only(text))) for text in texts)


def rewrite_ub_arrays(preprocessed: str) -> str:
    """Each stays on its line. The qualifier is dropped everywhere else."""
    if not re.search(_QUALIFIER, preprocessed):
        return preprocessed
    code, numbers = code_only(preprocessed), itertools.count()
    pieces, done = list[str](), 0
    outside: list[tuple[int, str]] = []
    for mention in re.finditer(rf"\b{_QUALIFIER}\b", code):
        if mention.start() < done:
            continue
        statement = max(done, *(code.rfind(stop, 0, mention.start()) + 1 for stop in ";{}"))
        end = code.find(";", mention.end()) + 1
        # g++ breaks the line around a macro of a system header, with a marker.
        text = blank(rf"(?m)^#.*|{_ATTRIBUTE}", code[statement:end])
        found = _DECLARATION.search(text)
        if (
            found
            and found.start() <= mention.start() - statement
            and text.count("(", 0, found.start()) == text.count(")", 0, found.start())
            and not _is_a_type_or_member(found, text, code, statement)
        ):
            start = statement + found.start()
            lines = re.sub(r"(?m)^(?!#).*", "", preprocessed[start:end])
            is_in_function = _is_in_function(code, start)
            is_extern = "extern" in found["before"] and _UNSIZED.fullmatch(found["arrays"]) is not None
            references = _references(found, mention[0], numbers, is_in_function or is_extern)
            if is_extern and not is_in_function:
                outside.append((len(pieces) + 1, references))
                references = ""
            pieces += [preprocessed[done:start], references, lines]
            done = end
        else:
            pieces.append(preprocessed[done : mention.start()])
            done = mention.end()
    pieces.append(preprocessed[done:])
    for index, reference in reversed(outside):
        pieces[index:] = [_placed_at_each_use("".join(pieces[index:]), reference)]
    return "".join(pieces)


def _placed_at_each_use(text: str, reference: str) -> str:
    """Only a running core can place an array, so one outside a function is looked up wherever it is named."""
    name, _, array = reference.removeprefix("auto& ").removesuffix(";").partition(" = ")
    for use in reversed(list(re.finditer(rf"(?<![\w.])(?<!->)(?:\w*::)*{name}\b", code_only(text)))):
        text = f"{text[: use.start()]}{array}{text[use.end() :]}"
    return text


def _is_a_type_or_member(found: re.Match[str], text: str, code: str, statement: int) -> bool:
    """A single variable is placed as an array is, but only where it plainly is one."""
    is_single = re.match(r"\w+\s*(?:,|$)", found["arrays"]) is not None
    return is_single and bool(text[: found.start()].strip() or not _is_in_function(code, statement))


def _references(found: re.Match[str], qualifier: str, numbers: "itertools.count[int]", is_in_function: bool) -> str:
    if not is_in_function:
        return f'static_assert(false, "opsrepo lacks: a {qualifier} array outside a function");'
    if re.search(r"\]\s*[={]", found["arrays"]):
        return f'static_assert(false, "opsrepo lacks: a {qualifier} array with an initialiser");'
    element = " ".join([*["volatile"] * ("volatile" in found["before"]), found["early"] or found["type"]])
    position = f"::AscendC::TPosition::{_POSITIONS[qualifier.strip('_')]}"
    if re.fullmatch(_STRUCT, found["arrays"]):
        name = found["arrays"].partition("{")[0]
        return " ".join(f"auto& {name} = *::opsrepo::UbArray<{element}[1], {next(numbers)}, {position}>();".split())
    declarators = join_template_arguments(split_arguments(f"{found['arrays']})", 0)[0])
    arrays = (match.groups() for each in declarators if (match := _ARRAY.match(each)))
    text = (
        f"auto& {name} = {'' if extents else '*'}::opsrepo::UbArray<{element} {extents or '[1]'}, {next(numbers)}, "
        f"{position}>();"
        for name, extents in arrays
    )
    return " ".join(" ".join(text).split())


def _is_in_function(code: str, offset: int) -> bool:
    depth = 0
    while depth >= 0 and (offset := max(code.rfind("{", 0, offset), code.rfind("}", 0, offset))) >= 0:
        depth += 1 if code[offset] == "}" else -1
    head = code[max(code.rfind(stop, 0, offset) for stop in ";{}") + 1 : offset]
    return offset >= 0 and not _OUTSIDE_A_FUNCTION.search(head)
