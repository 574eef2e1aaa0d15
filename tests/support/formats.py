"""Each text format that opsrepo reads: a sound sample, and a reader that uses what it has read."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from opsrepo.dsl.kernel_file import KernelFile, KernelModules
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.package import vendors
from opsrepo.package.installer.priority import read_priority
from opsrepo.package.installer.record import RECORD_NAME, read_record
from opsrepo.package.manifest import MANIFEST_NAME, Manifest
from opsrepo.project.binary_config import unlisted_columns
from opsrepo.project.kernel_config import KERNEL_CONFIG, KernelConfig
from opsrepo.project.op_info import definition_of, read_sections
from opsrepo.project.prototype_json import read_prototypes
from opsrepo.project.repository import Repository
from opsrepo.project.settings import Settings, read_settings
from opsrepo.project.standalone_options import ProjectOptions
from opsrepo.toolchain.host_side.ai_cpu_info import read_ai_cpu_json
from opsrepo.verify.case_files.msopst import read_msopst
from opsrepo.verify.case_files.ttk import read_ttk
from tests.support.packages import write_tree

FOLDER = Path(__file__).parent.parent / "formats"


class Format(NamedTuple):
    sample: str
    place: str
    """Where in a repository the file lies."""
    reader: Callable[[Path, Path], object]
    """Takes the repository and the file."""
    limit: int = 16 << 20

    @property
    def content(self):
        return (FOLDER / self.sample).read_bytes()

    def read(self, root, content):
        return self.reader(write_tree(root, {self.place: content}), root / self.place)


def _recipe(root, file):
    (file.parent / "op_host").mkdir(exist_ok=True)
    (operator,) = Repository(root, Settings()).operators()
    kernel = operator.kernel_source("other", DEFAULT_SOC)
    found = operator.definitions, operator.tiling_sources(DEFAULT_SOC), operator.api_sources, operator.aicpu_sources
    return operator.dependencies, kernel.name, operator.auto_sync(DEFAULT_SOC), *found


def _priority(root, file):
    with vendors.refusals_as_errors():
        return [name for name in read_priority(file) if not (root / name / "x").exists()]


def _record(root, file):
    with vendors.refusals_as_errors():
        return read_record(root)


def _binaries(root, file):
    x, y = (Parameter(n, "required", (DTYPE_BY_NAME["float16"], DTYPE_BY_NAME["int32"]), ("ND", "ND")) for n in "xy")
    finding = unlisted_columns(file, OperatorDefinition("Demo", (x,), (y,)))
    if finding and not finding.details:
        raise UsageError(str(finding))
    return finding and finding.details


def _prototypes(root, file):
    return [each.definition for each in read_prototypes(file)]


def _project_options(root, file):
    options = ProjectOptions(root)
    return options.vendor, options.compute_units


def _tbe_kernel(root, file):
    kernel = KernelFile.read(file)
    KernelModules(kernel, root).find_spec("impl.demo")
    return kernel


def _manifest(root, file):
    manifest = Manifest.read(root)
    vendors.require_compatible(manifest, file, "ascend910b")
    for operator in manifest.operators.values():
        definition = operator.definition
        for column in range(definition.column_count):
            definition.describe_column(definition.binary_column(column))
        assert isinstance(definition.kernel_function, str)
        assert isinstance(operator.folder, str)
    return manifest


FORMATS = {
    "settings": Format("samples/pyproject.toml", "pyproject.toml", lambda root, _: read_settings(root)),
    "version": Format("samples/version.cmake", "version.cmake", lambda root, _: read_settings(root), 1 << 20),
    "cmake": Format("samples/CMakeLists.txt", "math/demo/CMakeLists.txt", _recipe, 1 << 20),
    "ttk": Format("samples/ttk_kernel_demo.csv", "cases.csv", lambda _, file: read_ttk(file)),
    "msopst": Format("samples/Demo_case.json", "cases.json", lambda _, file: read_msopst(file)),
    "information": Format(
        "samples/demo.ini", "demo.ini", lambda _, file: [*map(definition_of, read_sections(file))], 1 << 20
    ),
    "priority": Format("samples/config.ini", "config.ini", _priority, 1 << 20),
    "binaries": Format("samples/demo_binary.json", "demo_binary.json", _binaries),
    "auto-sync": Format(
        "samples/ascendc_config.json",
        str(KERNEL_CONFIG),
        lambda root, _: KernelConfig(root).auto_sync(["demo"], DEFAULT_SOC),
    ),
    "ai-cpu": Format("samples/demo_aicpu.json", "demo.json", lambda _, file: read_ai_cpu_json(file, file.name)),
    "prototype": Format("samples/prototype.json", "prototype.json", _prototypes, 1 << 20),
    "presets": Format("samples/CMakePresets.json", "CMakePresets.json", _project_options, 1 << 20),
    "tbe-kernel": Format("stored/tbe_kernel_1.json", "kernel.json", _tbe_kernel),
    "record": Format("stored/installed_1.json", RECORD_NAME, _record, 64 << 20),
    "manifest": Format(f"stored/vendor_1/{MANIFEST_NAME}", MANIFEST_NAME, _manifest, 256 << 20),
}


def sealed(archive):
    """A .run file's header, as docs/reference/formats.md gives it, before any bytes."""
    seal = f"archive_bytes={len(archive)}\nsha256={hashlib.sha256(archive).hexdigest()}\n"
    return f"#!/bin/sh\n# opsrepo package\nheader_bytes=200\n{seal}".ljust(200).encode() + archive
