"""The files of a standalone Ascend C project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.codegen.aclnn import AclnnApi
from opsrepo.codegen.render import render
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import Soc
from opsrepo.project.prototype_json import Requested
from opsrepo.scaffold.example_call import ExampleCall
from opsrepo.scaffold.naming import TAKEN_NAMES
from opsrepo.scaffold.project_request import ProjectFiles, ProjectRequest
from opsrepo.scaffold.rendering import rendered
from opsrepo.scaffold.starter import Starter
from opsrepo.scaffold.starter_shapes import StarterShapes

_TEMPLATES = Path(__file__).parent / "templates"
_WITHOUT_PADDED_COPY = ("ascend310p",)


@dataclass(frozen=True)
class _Framework:
    title: str
    enumerator: str
    file: str


_TENSORFLOW = _Framework("TensorFlow", "TENSORFLOW", "tf_plugin/tensorflow_NAME_plugin.cc")
_FRAMEWORKS = {
    "onnx": _Framework("ONNX", "ONNX", "onnx_plugin/NAME_plugin.cc"),
    "caffe": _Framework("Caffe", "CAFFE", "caffe_plugin/caffe_NAME_plugin.cc"),
}


def ascend_c_files(request: ProjectRequest) -> ProjectFiles:
    for soc in request.socs:
        if not soc.has_ascend_c:
            raise UsageError(f"{soc} does not run Ascend C. Pass -lan py for the TBE DSL, or -c ai_core-Ascend910B.")
    return ProjectFiles([operator_sources(each, request.socs) for each in request.operators], shared_files(request))


def shared_files(request: ProjectRequest) -> dict[Path, str]:
    """Those that are the same in either language."""
    variables = {
        "CMAKE_BUILD_TYPE": ("STRING", "Release"),
        "ASCEND_COMPUTE_UNIT": ("STRING", ";".join(soc.name for soc in request.socs)),
        "vendor_name": ("STRING", "customize"),
        # Tutorials have their readers fill this in.
        "ASCEND_CANN_PACKAGE_PATH": ("PATH", ""),
        "ENABLE_SOURCE_PACKAGE": ("BOOL", True),
        "ENABLE_BINARY_PACKAGE": ("BOOL", True),
        "ASCEND_PACK_SHARED_LIBRARY": ("BOOL", request.framework == "aclnn"),
        "CMAKE_INSTALL_PREFIX": ("PATH", "${sourceDir}/build_out"),
    }
    shared = {
        Path(name): render(f"{name}.j2", _TEMPLATES / "project", variables=variables)
        for name in ("CMakePresets.json", "build.sh")
    }
    framework = _FRAMEWORKS.get(request.framework or "", _TENSORFLOW)
    for each in request.operators if request.framework != "aclnn" else ():
        plugin = render("plugin.cc.j2", _TEMPLATES / "plugins", Name=each.definition.type, framework=framework)
        shared[Path("framework", framework.file.replace("NAME", each.name))] = plugin
    return shared


def operator_sources(requested: Requested, socs: Sequence[Soc], shapes: StarterShapes | None = None) -> dict[Path, str]:
    definition, name = requested.definition, requested.name
    if name in TAKEN_NAMES:
        raise UsageError(
            f"{requested.place}: '{definition.type}' cannot name an operator: '{name}' {TAKEN_NAMES[name]}. "
            f"Try '{definition.type}Custom'."
        )
    try:
        AclnnApi(definition).first_phases()
    except UsageError as error:
        raise UsageError(f"{requested.place}: {error}") from None
    shapes = shapes or StarterShapes(definition)
    pads = not any(soc.isa in _WITHOUT_PADDED_COPY for soc in socs)
    call = ExampleCall(definition, shapes)
    files = rendered("project_operator", Starter(definition, shapes), socs=socs, pads=pads, call=call)
    return {Path(path): text for path, text in files.items()}
