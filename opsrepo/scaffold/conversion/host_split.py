"""Splits a host source that holds everything into a repository's four: def, tiling, infershape and graph inference."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from opsrepo.scaffold.conversion import Unsure
from opsrepo.scaffold.conversion.declarations import Declaration, read_declarations, written
from opsrepo.toolchain.cpp_text import code_only

DEFINITION, TILING = "op_host/NAME_def.cpp", "op_host/NAME_tiling.cpp"
SHAPES, DTYPES = "op_host/NAME_infershape.cpp", "op_graph/NAME_graph_infer.cpp"

_HOMES = {"Tiling": TILING, "InferShape": SHAPES, "InferShapeRange": SHAPES, "InferDataType": DTYPES}
_MACROS = {TILING: "IMPL_OP_OPTILING", SHAPES: "IMPL_OP_INFERSHAPE", DTYPES: "IMPL_OP"}
_SETTER = rf"\bSet({'|'.join(_HOMES)})\s*\("
_SETTING = re.compile(rf"(?P<link>\s*\.\s*)?{_SETTER}\s*&?(?P<function>[\w:]+)\s*\)(?(link)|(?P<rest>\s*\.\s*)?)")
_IDLE_STATEMENT = re.compile(r"\n[ \t]*(?:this\s*->\s*(?:AICore\s*\(\s*\)\s*)?|AICore\s*\(\s*\)\s*)?;[ \t]*(?=\n)")
_REPEATABLE = re.compile(r"[^(]*\b(static|inline|constexpr|template)\b")
_TILING_PARSE = """

struct {0}NoCompileInfo {{}};

// Graph mode calls this once, to prepare what every tiling call shares. Here that is nothing.
static ge::graphStatus TilingParseFor{0}(gert::TilingParseContext*)
{{
    return ge::GRAPH_SUCCESS;
}}"""


def split_host(text: str, op_type: str, tiling_headers: Mapping[str, str]) -> dict[str, str]:
    """By the constants above. `tiling_headers` holds the text of those headers that only tiling may need."""
    declarations = read_declarations(text)
    if any(re.match(r"#\s*(if|el|endif)", each.code) for each in declarations):
        raise Unsure("it has an #if outside its functions")
    classes = [each for each in declarations if op_type in each.names and re.match(r"[^{]*\bOpDef\b", each.code)]
    if len(classes) != 1 or sum("OP_ADD" in each.words for each in declarations) != 1:
        raise Unsure(f"it does not hold exactly one OP_ADD, with a class {op_type} derived from OpDef")
    stripped, functions = _without_setters(classes[0].text)
    definition = replace(classes[0], text=stripped)
    declarations[declarations.index(classes[0])] = definition
    if any(re.search(_SETTER, each.code) for each in declarations):
        raise Unsure("it passes SetTiling or a SetInfer call something other than a function's name")
    added = {home: _registration(op_type, home, functions, definition.namespaces) for home in _MACROS}
    roots = {home: [*added[home], *(each for each in declarations if _registers(each) == home)] for home in _MACROS}
    roots[DEFINITION] = [definition, *(each for each in declarations if "OP_ADD" in each.words)]
    others = [each for each in declarations if not each.serves_all and each not in roots[DEFINITION]]
    members = {home: _needed_by(start, others, declarations) for home, start in roots.items() if start}
    unused = [each for each in others if each.code and not any(each in found for found in members.values())]
    members[TILING] = members.get(TILING, set()) | _needed_by(unused, others, declarations)
    repeated = {each: _repeatable(each) for each in others if sum(each in found for found in members.values()) > 1}
    files = {}
    for home, found in members.items():
        words = {word for each in found for word in each.words}
        body = [
            repeated.get(each, each)
            for each in declarations
            if each in found
            or (not each.code and not each.namespaces and each is declarations[0])
            or (each.serves_all and (home == TILING or _is_wanted(each, words, tiling_headers)))
        ]
        if found:
            files[home] = _with_registry(written([*body, *added.get(home, ())]), home)
    return files


def _without_setters(text: str) -> tuple[str, dict[str, str]]:
    functions: dict[str, str] = {}
    while found := _SETTING.search(code_only(text)):
        if functions.setdefault(found[2], found["function"]) != found["function"]:
            raise Unsure(f"it calls Set{found[2]} with more than one function")
        text = text[: found.start()] + text[found.end() :]
    return _IDLE_STATEMENT.sub("", text), functions


def _registration(op_type: str, home: str, functions: Mapping[str, str], scope: tuple[str, ...]) -> list[Declaration]:
    calls = "".join(f".{kind}({function})" for kind, function in functions.items() if _HOMES[kind] == home)
    if not calls:
        return []
    if home != TILING:
        return [Declaration(scope, f"\n\n{_MACROS[home]}({op_type}){calls};")]
    if functions["Tiling"].startswith("optiling::"):
        scope, calls = ("optiling",), calls.replace("(optiling::", "(")
    parse = f".TilingParse<{op_type}NoCompileInfo>(TilingParseFor{op_type})"
    return [
        Declaration(scope, f"{_TILING_PARSE.format(op_type)}\n\n{_MACROS[home]}({op_type})\n    {calls}\n    {parse};")
    ]


def _registers(declaration: Declaration) -> str | None:
    if not declaration.code.startswith("IMPL_OP"):
        return None
    return next((home for kind, home in _HOMES.items() if kind in declaration.words), TILING)


def _needed_by(
    start: Sequence[Declaration], candidates: Sequence[Declaration], every: Sequence[Declaration]
) -> set[Declaration]:
    macros = {found[1]: each for each in every if (found := re.match(r"#\s*define\s+(\w+)", each.code))}
    needed = list(start)
    for each in needed:
        used = [other for other in candidates if other.names & each.words and not _registers(other)]
        needed += [
            other for other in (*used, *map(macros.get, each.words & macros.keys())) if other and other not in needed
        ]
    return set(needed)


def _repeatable(declaration: Declaration) -> Declaration:
    """What it must look like to stand in several files."""
    if declaration.is_function and not _REPEATABLE.match(declaration.code) and "" not in declaration.namespaces:
        start = len(declaration.text) - len(code_only(declaration.text).lstrip())
        return replace(declaration, text=f"{declaration.text[:start]}inline {declaration.text[start:]}")
    is_type = re.match(r"(template|struct|class|enum|union|using|typedef)\b", declaration.code)
    if not (declaration.is_function or is_type or declaration.words & {"const", "constexpr"}):
        raise Unsure(f"its parts share the variable {min(declaration.names, default='')}")
    return declaration


def _is_wanted(declaration: Declaration, words: set[str], tiling_headers: Mapping[str, str]) -> bool:
    included = re.search(r'#\s*include\s*"([^"]+)"', declaration.text)
    if not included or included[1] not in tiling_headers:
        return True
    header = tiling_headers[included[1]]
    constants = re.findall(r"(?:#\s*define|\bstruct|\benum(?:\s+class)?|\busing)\s+(\w+)|(\w+)\s*=", code_only(header))
    structs = re.findall(r"BEGIN_TILING_DATA_DEF\s*\(\s*(\w+)", header)
    return bool(words & {*structs, *("".join(each) for each in constants)})


def _with_registry(text: str, home: str) -> str:
    if home == DEFINITION or "register/op_impl_registry.h" in text:
        return text
    return with_include(text, "register/op_impl_registry.h")


def with_include(text: str, header: str) -> str:
    """After the last #include that comes before any code, and outside every #if."""
    code, position = code_only(text), 0
    for line in re.finditer(r"^[ \t]*(\S[^\n]*)\n", code, re.MULTILINE):
        if not re.match(r"#\s*(include|define|pragma)", line[1]):
            break
        position = line.end() if "include" in line[1] else position
    return f'{text[:position]}#include "{header}"\n{text[position:]}'
