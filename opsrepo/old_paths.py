"""Lets released modules that have moved be imported by their old paths. Both paths give the same module."""

import importlib
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED_DOWN = {
    "build.engine": "receipt runner step step_cache",
    "build.operators": """aclnn checked_tiling common dsl graph graph_checks kernel_context kernels libraries operator
        tiling_registration""",
    "build.packaging": "jit kirin package_contents:contents packages project_library standalone static_library",
    "build.runs": "examples graph_examples installed on_demand unit_tests working_tree",
    "device.engine": "machine planning retrace rubbish_trial:reruns",
    "device.isa.internal": "intrinsics",
    "device.isa.movement": "atomics copies layout_copies",
    "device.isa.scalar": "debugging system",
    "device.isa.sync": "core_pairs cross_core queues synchronisation",
    "device.isa.vector": """arithmetic cast compare elementwise fill fused gathers lanes logic masks moves reductions
        rounding saturation select sorting tables transposes""",
    "device.link": "crashes harness records scalars source_lines",
    "device.memory": "bitmap footprints packed_bits tensors:arguments",
    "device.order": "history:pipe_history",
    "device.profiling": "cost profiler",
    "runtime.ascendcl": """acl:service acl_memory:memory aclnn aclnn_arguments launch_effect program:program_service
        program_service streams""",
    "runtime.host": """ai_cpu dsl_compiler dsl_operator fenced_tensor guarded_library host_arguments:arguments
        host_library:library host_messages:messages""",
    "runtime.python_api": "direct:service direct_call:calls direct_graph:graphs output_writes",
    "toolchain.errors": "missing_apis",
    "toolchain.host_side": """ai_cpu ai_cpu_info graph host:library host_faults:faults op_def opdev plugins
        relocatable struct_layouts""",
    "toolchain.kernels": """harness jit kernel:library kernel_neighbours:neighbours kernel_plan:plan kernel_scan:scan
        kernel_sdk:sdk key_templates""",
    "toolchain.programs": "example_prelude launch_headers program:parts unit_tests",
    "toolchain.toolkits": """acl toolkit:assembly toolkit_commands:commands toolkit_python:python_modules
        toolkit_spellings:spellings""",
}
"""For each package, the modules that came from the package above it. OLD:NEW is one whose name changed too."""

NEW_PATHS = {
    f"opsrepo.{package.rpartition('.')[0]}.{names[0]}": f"opsrepo.{package}.{names[-1]}"
    for package, modules in _MOVED_DOWN.items()
    for names in (module.split(":") for module in modules.split())
}


class _Alias(Loader):
    def exec_module(self, module: ModuleType) -> None:
        # An import returns whatever its loader leaves in sys.modules.
        sys.modules[module.__name__] = importlib.import_module(NEW_PATHS[module.__name__])


def find_spec(name: str) -> ModuleSpec | None:
    return ModuleSpec(name, _Alias()) if name in NEW_PATHS else None
