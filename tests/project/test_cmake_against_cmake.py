"""Our reader and `cmake -P` run the same scripts, and must make the same calls."""

import random
import shutil
import subprocess

import pytest

from opsrepo.project.cmake import evaluate
from tests.support.packages import write_tree

pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")

SHOW = """cmake_minimum_required(VERSION 3.21)
function(show)
    set(line "")
    foreach(position RANGE ${ARGC})
        if(position LESS ARGC)
            string(APPEND line "<${ARGV${position}}>")
        endif()
    endforeach()
    message("${line}")
endfunction()
include(script.cmake)
"""
FUNCTIONS = """
function(parsed first)
    cmake_parse_arguments(P "FLAG" "ONE" "MANY" ${ARGN})
    show(${first} ${ARGC} ${P_FLAG} "${P_ONE}" "${P_MANY}" "${P_UNPARSED_ARGUMENTS}")
    set(A local)
    set(B ${P_MANY} PARENT_SCOPE)
    return()
    show(never)
endfunction()
macro(pasted first)
    if(DEFINED first)
        show(variable)
    endif()
    list(APPEND C ${first} ${ARGN})
endmacro()
"""
WORDS = ["a", "b", "B", "ab", "0", "2", "ON", "off", '"x y"', "${A}", "${B}", "${C}", "${UNSET}", "FLAG", "ONE", "MANY"]
SINGLE = ["a", "B", "2", "0", "ON", "A", "C", "UNSET", '"a"', '"${A}"', '"${B}"', "x-NOTFOUND"]


def both(folder, script):
    write_tree(folder, {"main.cmake": SHOW, "script.cmake": script})
    done = subprocess.run(["cmake", "-P", "main.cmake"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    calls = evaluate(folder / "script.cmake", {})
    ours = ["".join(f"<{word}>" for word in call.arguments) for call in calls if call.name == "show"]
    return ours, done.stderr.splitlines()


def condition(pick, depth=0):
    one, other = pick(SINGLE), pick(SINGLE)
    forms = [
        one,
        f"NOT {one}",
        f"{one} STREQUAL {other}",
        f"{one} LESS {other}",
        f"{one} MATCHES ^a",
        f"DEFINED {pick('ABX')}",
    ]
    forms += [f'"{pick("ab2")}" IN_LIST {pick("ABC")}']
    if depth < 2:
        left, right = condition(pick, depth + 1), condition(pick, depth + 1)
        forms += [f"{left} AND {right}", f"{left} OR {right}", f"NOT ({left})"]
    return pick(forms)


def statement(generator, depth=0):
    pick = generator.choice
    name, words = pick("ABC"), " ".join(generator.choices(WORDS, k=generator.randint(1, 3)))
    forms = [
        f"set({name} {words})",
        f"unset({name})",
        f"list({pick(['APPEND', 'PREPEND', 'REMOVE_ITEM'])} {name} a {words})",
        f"list({pick(['REMOVE_DUPLICATES', 'REVERSE', 'SORT'])} {name})",
        f"list(FILTER {name} {pick(['INCLUDE', 'EXCLUDE'])} REGEX b$)",
        f"list({pick(['LENGTH A', 'FIND B a', 'JOIN C -'])} {name})",
        f'string({pick(["TOLOWER", "TOUPPER"])} "${{A}}" {name})',
        f'string(REPLACE a c {name} "${{B}}")',
        f'math(EXPR {name} "{generator.randint(0, 9)} - 2 * (1 + 1)")',
        f"parsed(x {words} {words})",
        f"pasted(y {words})",
    ]
    if depth < 2:
        one, other = statement(generator, depth + 1), statement(generator, depth + 1)
        forms += [f"if({condition(pick)})\n{one}\nelseif({condition(pick)})\n{other}\nelse()\nshow(else)\nendif()"] * 3
        loop = f"foreach(I {pick(['RANGE 2', 'IN ITEMS a b', 'p q'])})\nshow(${{I}})"
        forms += [f"{loop}\nif({condition(pick)})\n{pick(['break', 'continue'])}()\nendif()\n{one}\nendforeach()"]
    return f'{pick(forms)}\nshow("${{A}}" ${{B}} "${{C}}" "${{I}}")'


@pytest.mark.parametrize("seed", range(5))
def test_generated_scripts(tmp_path, seed):
    generator = random.Random(seed)
    pieces = ["\n".join(["set(A a)\nset(B)\nset(C)", *(statement(generator) for _ in range(5))]) for _ in range(40)]
    ours, theirs = both(tmp_path, FUNCTIONS + "\n".join(pieces))
    assert ours == theirs and len(ours) > 200


def test_quoting_paths_and_globs(tmp_path):
    write_tree(tmp_path, dict.fromkeys(["h/a_tiling.cpp", "h/b.cpp", "h/deep/c_tiling.cpp"], ""))
    script = r"""
        set(L a "b;c" [=[[${d}]]=] e\ f) # no
        SHOW(${L} "${L}" \${L} "q\"q" #[[ no ]] x${UNSET}y)
        set(N L)
        show("${${N}}")
        set(K kept)
        set(K lost CACHE STRING "")
        option(K "" OFF)
        show(${K})
        list(GET L 0 -1 ENDS)
        show(${ENDS})
        foreach(MODE DIRECTORY NAME NAME_WE ABSOLUTE)
            get_filename_component(P /x/y/../z.tar.gz ${MODE})
            show(${P})
        endforeach()
        file(GLOB ONE RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} h/*)
        file(GLOB_RECURSE ALL ${CMAKE_CURRENT_SOURCE_DIR}/h/*_tiling*.cpp)
        show(${ONE} ${ALL})
        if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/h/b.cpp AND NOT IS_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/h/b.cpp)
            show(file)
        endif()
    """
    ours, theirs = both(tmp_path, script)
    assert ours == theirs and len(ours) == 10
