"""An operator's tests of its aclnn functions, and the repository's helpers and stubs for them."""

import os
import re
from functools import cached_property
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.soc import Soc
from opsrepo.project.cmake import CMAKE_LISTS
from opsrepo.project.examples import is_for_another_chip
from opsrepo.project.operator import Operator
from opsrepo.project.recipe import matching
from opsrepo.project.repository import Repository
from opsrepo.project.unit_tests import all_test_files, host_test_files, unit_test_folder

_COLLECTING = re.compile(r"^[ \t]*add_modules_(?:ut|llt)_sources\s*\([^)]*\bOP_API_MODULE_NAME\b[^)]*", re.MULTILINE)
_FOLDER = re.compile(r"\bDIR\s+\S*?/(op_host/op_api|op_host|op_api)/?\"?(?:\s|$)")


def is_api_test(path: Path, operator: Operator) -> bool:
    """Repositories keep them in op_api, op_host/op_api or op_host, so the name decides."""
    folder = path.relative_to(unit_test_folder(operator)).parts[0]
    return path.match("test_aclnn_*.cpp") and folder in ("op_api", "op_host")


def api_test_files(operator: Operator, soc: Soc) -> list[Path]:
    found = [path for path in all_test_files(operator) if is_api_test(path, operator)]
    others = host_test_files(operator, soc) if found else []
    return [path for path in found if path not in others and not is_for_another_chip(path, soc)]


class ApiHelpers:
    """What is in the root's tests/ut/op_api."""

    def __init__(self, repository: Repository) -> None:
        self._folder = repository.root / "tests" / "ut" / "op_api"
        self.stub_dir = self._folder / "stub"
        self.include_dirs = [*matching(self._folder, "*/inc"), repository.root / "tests" / "ut" / "common"]
        self.sources = matching(self._folder, "stub/**/*.cpp", "*/src/**/*.cpp")
        self._cmake_files = matching(repository.root / "cmake", "*.cmake")

    def builds(self, test: Path, operator: Operator) -> bool:
        """False if the repository's macros search other folders, and no CMake file of the operator adds this one."""
        folder = test.parent.parent if test.parent.name.startswith("arch") else test.parent
        if not self._searched or os.path.relpath(folder, unit_test_folder(operator)) in self._searched:
            return True
        recipes = (path for path in operator.folder.rglob(CMAKE_LISTS) if folder.is_relative_to(path.parent))
        return any(
            recipe.parent == folder or folder.name in call
            for recipe in recipes
            for call in _COLLECTING.findall(read_text(recipe))
        )

    @cached_property
    def _searched(self) -> set[str]:
        calls = (call for path in self._cmake_files for call in _COLLECTING.findall(read_text(path)))
        return {folder for call in calls for folder in _FOLDER.findall(call)}

    @property
    def links_generated_functions(self) -> bool:
        """Some repositories' test programs hold only the hand-written aclnn functions."""
        recipe = self._folder / CMAKE_LISTS
        return not recipe.is_file() or bool(re.search(r"^\s*gen_aclnn_with_opdef\b", read_text(recipe), re.M | re.I))
