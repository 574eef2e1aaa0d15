"""convert: reads a standalone project's operator, and keeps only those rewrites that still compile."""

import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import run_steps
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.files import read_text, write_file
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.model.soc import Soc
from opsrepo.project.repository import Repository
from opsrepo.project.settings import Settings
from opsrepo.project.standalone import StandaloneProject
from opsrepo.project.standalone_operator import StandaloneOperator
from opsrepo.scaffold.conversion.layout import Arranged, Sources, arrange
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.library import describe_operators

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)


@dataclass(frozen=True)
class _Failure:
    in_kernel: bool
    message: str


class Conversion:
    """It writes only to a temporary folder."""

    def __init__(self, compiler: Compiler, project: StandaloneProject, operator: StandaloneOperator, soc: Soc) -> None:
        self._compiler, self._project, self._operator, self._soc = compiler, project, operator, soc
        self._left_to_do: list[str] = []

    def run(self) -> Arranged:
        with tempfile.TemporaryDirectory(prefix="opsrepo-convert-") as scratch:
            root = Path(scratch).resolve()
            arranged = self._checked(self._sources(self._definition(root / "describe")), root)
        return Arranged(arranged.files, [*arranged.left_to_do, *self._left_to_do])

    def _definition(self, work_dir: Path) -> OperatorDefinition:
        project, source = self._project, self._operator.source.path
        found, _ = describe_operators(self._compiler, source, work_dir, project.root, project.include_dirs, self._soc)
        if len(found) != 1:
            raise UsageError(f"{source}: defines {len(found)} operators. Give each a file of its own, then convert.")
        return replace(found[0], kernel_macros=self._operator.kernel_macros(self._soc))

    def _sources(self, definition: OperatorDefinition) -> Sources:
        operator, root, name = self._operator, self._project.root, self._operator.name
        kernel = operator.kernel_source(definition.kernel_file, self._soc)
        entry = f"op_kernel/{kernel.name}" if not kernel.is_relative_to(root / "op_kernel") else _inside(kernel, root)
        places = {kernel: entry, operator.source.path: f"op_host/{name}_def.cpp"}
        for kind, helpers in (
            ("tiling", operator.tiling_sources(self._soc)),
            ("infershape", operator.inference_sources),
        ):
            for helper in (each for each in helpers if each not in places):
                stem = helper.stem if f"_{kind}" in helper.stem else f"{name}_{kind}_{helper.stem}"
                places[helper] = f"op_host/{stem}.cpp"
        examples = [*operator.examples("eager"), *operator.examples("graph")]
        plugins = [path for path in root.glob("framework/**/*.cc") if f'"{definition.type}"' in read_text(path)]
        checks = [] if operator.has_siblings else [*root.glob("tests/assets/*.py"), *root.glob("tests/st/*.json")]
        places |= {path: _inside(path, root) for path in (*examples, *plugins, *checks)}
        texts = self._with_headers(places)
        if not examples:
            self._left_to_do.append(f"Write examples/test_aclnn_{name}.cpp, which run_example builds and runs.")
        host = texts.pop(places[operator.source.path])
        return Sources(name, definition, host, entry, texts, operator.auto_sync(self._soc))

    def _with_headers(self, places: dict[Path, str]) -> dict[str, str]:
        """Each header goes where its #include will find it."""
        pending, texts = list(places.items()), {}
        for path, place in pending:
            texts[place] = read_text(path)
            for name in _INCLUDE.findall(texts[place]):
                header = _first_file(folder / name for folder in (path.parent, *self._project.include_dirs))
                target = os.path.normpath(os.path.join(os.path.dirname(place), name))
                if header and target.startswith(("../", "/")):
                    self._left_to_do.append(f"Bring {header} into the repository: {place} includes it.")
                elif header and all(target != known for _, known in pending):
                    pending.append((header, target))
        return texts

    def _checked(self, sources: Sources, root: Path) -> Arranged:
        whole = arrange(sources)
        failure = self._failure(whole, sources, root / "1")
        if failure is None:
            return whole
        reason = "the result did not compile"
        attempts = [("", reason)] if failure.in_kernel else [(reason, ""), (reason, reason)]
        for number, reasons in enumerate(attempts, 2):
            plainer = arrange(sources, *reasons)
            if plainer.files != whole.files and self._failure(plainer, sources, root / str(number)) is None:
                return plainer
        self._left_to_do.insert(0, f"Make it build for {self._soc}. The first fault is: {failure.message}")
        return whole

    def _failure(self, arranged: Arranged, sources: Sources, root: Path) -> _Failure | None:
        folder = root / "math" / sources.name
        for path, text in arranged.files.items():
            write_file(folder / path, text)
        context = BuildContext(Repository(root, Settings()), self._soc, self._compiler)
        in_kernel = False
        try:
            build = OperatorBuild(context, context.repository.find(sources.name))
            run_steps(context, [build.define_step(), *build.tiling_steps(), *build.inference_steps()], None)
            defined = [replace(each.definition, sets_functions=False) for each in build.all_definitions()]
            if defined != [replace(sources.definition, sets_functions=False)]:
                return _Failure(False, "its definition is not the project's any more.")
            in_kernel = True
            run_steps(context, [build.define_step(), build.kernel_step()], None)
        except OpsrepoError as error:
            lines = str(error).replace(f"{folder}/", "").replace(f"math/{sources.name}/", "").splitlines()
            return _Failure(in_kernel, next((line for line in lines if "error" in line), lines[0]))
        return None


def _inside(path: Path, root: Path) -> str:
    return os.path.relpath(path, root)


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.is_file()), None)
