"""Reads a command line of `bisheng`. Each flag is honoured, has nothing to change here, or is refused by name."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import SOC_VARIABLE, SOCS, Soc, find_soc, soc_named
from opsrepo.toolchain.kernels.simt_functions import PURE_SIMT

Product = Literal["program", "shared", "archive", "object", "text", "nothing"]

_PRODUCTS: dict[str, Product] = {
    **dict.fromkeys(("-c", "-dc"), "object"),
    **dict.fromkeys(("-shared", "--shared"), "shared"),
    **dict.fromkeys(("-lib", "--cce-build-static-lib"), "archive"),
    "-E": "text",
    "-fsyntax-only": "nothing",
}
_HOST_SUFFIXES, _ASCEND_SUFFIXES = (".c", ".cpp", ".cc", ".cxx", ".c++"), (".asc", ".cce")
_LANGUAGES = {"asc": True, "cce": True, "c++": False, "none": None}
_FOLDER_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter")
_JOINED_OR_APART = (*_FOLDER_FLAGS, "-D", "-U", "-L", "-l", "-o", "-x", "-MF", "-MT", "-MQ")
_APART = ("-include", "-Xlinker", "-mllvm", "-z", "-u", "--npu-arch", "--npu-soc", "--run-mode")

_NO_AI_CPU = "AI CPU kernels cannot be launched with <<<>>> here. Write an AI CPU operator"
_REFUSED = {
    r"--(?:cce-)?aicore-only|-S|-emit-llvm": "opsrepo makes no code for the chip",
    r"--cce-aicpu-.*": _NO_AI_CPU,
    r"--cce-disable-asc-reserved-ubuf": "the UB that some APIs reserve is always reserved here",
    r"-fsanitize=.*": "the emulator uses the compiler's sanitizer for its own checks, which are always on",
    r"-static|-static-pie|-m32": "the program must load the 64-bit libascendcl.so",
    r"-MM?": "use -MD, which writes the dependencies while it compiles",
}
_WITHOUT_EFFECT = re.compile(
    r"-X(?:host|aicore)-(?:start|end)|--sanitizer|--gcc-toolchain=.*|-flto(?:=.*)?|-fno-lto|-fPI[CE]|-fpi[ce]|-pipe"
    r"|-fno-sanitize\S*|--cce-res-usage"
    r"|--cce-(?:mask-opt|long-call|enable-print|enable-oom|fatobj-link|simd-vf-fusion)(?:=\w+)?"
    r"|--cce-disable-vf-stack-reserved-ubuf|--cce-soc-core-type=\w+|-[DU]_FORTIFY_SOURCE(?:=\d)?"
    r"|-mllvm=-(?:cce-aicore-(?:(?:function-)?stack-size|record-overflow|addr-transform|jump-expand|mask-opt|or-combine"
    r"|dcci-insert-for-scalar|fp-ceiling)|instcombine-code-sinking|api-deps-filter)(?:=\w+)?"
)
"""They tune or describe code for the chip, or ask for what is always so here, or would turn our own checks off."""
_FOR_BOTH = re.compile(r"-(?:O|g|f|m|std=|pthread$|-sysroot=|-coverage$)")
_FOR_COMPILING = re.compile(r"-(?:D|U|W(?!l,)|w$|pedantic)")
_FOR_LINKING = re.compile(r"-(?:L|l|Wl,|s$|rdynamic$|pie$|no-pie$|static-lib)")
_OLDER_ARCHITECTURES = {"c220": 2201, "c310": 3510, "m200": 2002, "m300": 3002}


@dataclass(frozen=True)
class Source:
    path: Path
    is_ascend_c: bool


@dataclass
class Command:
    product: Product = "program"
    output: Path | None = None
    link_line: list[Source | str] = field(default_factory=list)
    """A source stands where its object goes."""
    compile_flags: list[str] = field(default_factory=list)
    soc: Soc | None = None
    is_cpu_style: bool = False
    auto_sync: bool = True
    writes_dependencies: bool = False
    dependency_file: Path | None = None
    dependency_targets: list[str] = field(default_factory=list)
    has_phony_targets: bool = False
    launch_headers: Path | None = None
    """Where to write an aclrtlaunch_NAME.h for each kernel."""

    @property
    def sources(self) -> list[Source]:
        return [each for each in self.link_line if isinstance(each, Source)]


def read_command(words: Sequence[str], environ: Mapping[str, str]) -> Command:
    command, language = Command(), None
    named: dict[str, str] = {}
    pairs = list(_pairs(iter(_expanded(words))))
    is_all_ascend_c = any(flag in ("--asc-aicore-lang", "--cce-aicore-lang") for flag, _ in pairs)
    for flag, value in pairs:
        if not flag:
            command.link_line.append(_input(value, is_all_ascend_c or language))
        elif flag == "-x":
            if value not in _LANGUAGES:
                raise UsageError(f"-x {value}: the languages are asc, cce and c++.")
            language = _LANGUAGES[value]
        elif flag in ("--npu-arch", "--npu-soc", "--cce-aicore-arch", "--cce-soc-version"):
            named["arch" if flag.endswith("arch") else "soc"] = value
        elif not (flag.endswith("-aicore-lang") or _take_own(command, flag, value)):
            _pass_on(command, flag, value)
    command.soc = _soc(named, environ)
    if PURE_SIMT in command.compile_flags and not (command.soc and command.soc.has_simt):
        raise UsageError("--enable-simt cannot be used: only ascend950 has SIMT. Add --npu-arch=dav-3510.")
    return command


def _expanded(words: Sequence[str]) -> Iterator[str]:
    for word in words:
        try:
            yield from shlex.split(read_text(Path(word[1:]))) if word.startswith("@") else [word]
        except ValueError as error:
            raise UsageError(f"{word[1:]}: cannot be split into words: {error}.") from None


def _pairs(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Each flag with its value. An input has no flag."""
    for word in words:
        joined = next((flag for flag in _JOINED_OR_APART if word.startswith(flag)), None)
        if word in _JOINED_OR_APART or word in _APART:
            if (value := next(words, None)) is None:
                raise UsageError(f"{word} needs a value.")
            yield word, value
        elif joined and word not in _PRODUCTS:
            yield joined, word.removeprefix(joined)
        elif word.startswith(("--npu-", "--cce-", "--run-mode", "--opsrepo-")):
            yield word.partition("=")[::2]
        else:
            yield (word, "") if word.startswith("-") else ("", word)


def _input(name: str, is_ascend_c: bool | None) -> Source | str:
    suffix = Path(name).suffix.lower()
    if not os.path.isfile(name):
        raise UsageError(f"{name}: no such file.")
    if re.search(r"\.(?:o|obj|a|so(?:\.\d+)*)$", name):
        return name
    if suffix == ".aicpu":
        raise UsageError(f"{name}: [unsupported] {_NO_AI_CPU}.")
    if is_ascend_c is None and suffix not in (*_HOST_SUFFIXES, *_ASCEND_SUFFIXES):
        raise UsageError(
            f"{name}: not a source of Ascend C, C or C++, an object or a library. For Ascend C, add -x asc."
        )
    return Source(Path(os.path.abspath(name)), suffix in _ASCEND_SUFFIXES if is_ascend_c is None else is_ascend_c)


def _take_own(command: Command, flag: str, value: str) -> bool:
    if flag in _PRODUCTS:
        # As in g++, a flag that stops early wins.
        stages = ("program", "shared", "archive", "object", "nothing", "text")
        command.product = max(command.product, _PRODUCTS[flag], key=stages.index)
    elif flag == "-o":
        command.output = Path(value)
    elif flag == "--enable-simt":
        command.compile_flags.append(PURE_SIMT)
    elif flag == "--run-mode":
        command.is_cpu_style = _choice(flag, value, ("npu", "sim", "cpu")) == "cpu"
    elif flag == "--cce-auto-sync":
        command.auto_sync = _choice(flag, value or "on", ("on", "off", "true", "false")) in ("on", "true")
    elif flag == "--opsrepo-launch-headers":
        command.launch_headers = Path(value)
    elif flag in ("-MD", "-MMD"):
        command.writes_dependencies = True
    elif flag == "-MF":
        command.dependency_file = Path(value)
    elif flag in ("-MT", "-MQ"):
        command.dependency_targets.append(value if flag == "-MT" else for_make(value))
    elif flag == "-MP":
        command.has_phony_targets = True
    else:
        return False
    return True


def for_make(name: str) -> str:
    return re.sub(r"([ \t#])", r"\\\1", name).replace("$", "$$")


def _pass_on(command: Command, flag: str, value: str) -> None:
    word = f"{flag}={value}" if value and (flag.startswith("--") or flag == "-mllvm") else flag + value
    if reason := next((why for pattern, why in _REFUSED.items() if re.fullmatch(pattern, word)), None):
        raise UsageError(f"{word} cannot be used: {reason}.")
    if _WITHOUT_EFFECT.fullmatch(word):
        return
    if flag in _FOLDER_FLAGS:
        command.compile_flags.append(flag + os.path.abspath(value))
    elif flag == "-include":
        command.compile_flags += [flag, os.path.abspath(value) if os.path.isfile(value) else value]
    elif flag in ("-Xlinker", "-z", "-u"):
        command.link_line += [flag, value]
    elif flag != "-mllvm" and _FOR_BOTH.match(word):
        command.compile_flags.append(word)
        command.link_line.append(word)
    elif _FOR_COMPILING.match(word):
        command.compile_flags.append(word)
    elif _FOR_LINKING.match(word):
        command.link_line.append(word)
    else:
        raise UsageError(f"{word.replace('-mllvm=', '-mllvm ')} is a flag that opsrepo does not support. Leave it out.")


def _choice(flag: str, value: str, choices: Sequence[str]) -> str:
    if value.lower() not in choices:
        raise UsageError(f"{flag}={value}: it takes {', '.join(choices)}.")
    return value.lower()


def _soc(named: Mapping[str, str], environ: Mapping[str, str]) -> Soc | None:
    """The architecture decides. Among the SoCs that have it, one that is named comes first."""
    if "arch" not in named:
        return soc_named(named["soc"]) if "soc" in named else None
    found = re.fullmatch(r"dav-(?:(\d+)|(\w+)(?:-vec|-cube)?)", named["arch"].lower())
    number = found and (int(found[1]) if found[1] else _OLDER_ARCHITECTURES.get(found[2]))
    preferred = (find_soc(name) for name in (named.get("soc", ""), environ.get(SOC_VARIABLE, "")))
    for soc in (*filter(None, preferred), *SOCS):
        if soc.npu_arch == number and soc.has_ascend_c:
            return soc
    known = ", ".join(dict.fromkeys(f"dav-{soc.npu_arch}" for soc in SOCS if soc.has_ascend_c))
    raise UsageError(f"--npu-arch={named['arch']}: the emulated architectures are {known}.")
