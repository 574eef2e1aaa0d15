"""Writes into each kernel of a program what no definition tells the device: its type, and where its cube code is."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from opsrepo.codegen.render import c_string
from opsrepo.fingerprints import digest_of
from opsrepo.model.kernel import CUBE_CODE_PRESENT
from opsrepo.model.tiling_key import KERNEL_TYPES
from opsrepo.toolchain.kernels.simt_functions import PURE_SIMT
from opsrepo.toolchain.programs.definitions import Kernel

_OURS = "::opsrepo::program"
_SIGNATURE = "__PRETTY_FUNCTION__"
_NO_TWIN = c_string("A condition on the kind of core hides the kernel, or the launch of this template, from them")
CUBE_ENTRY = "opsrepoCubeKernel"


@dataclass(frozen=True)
class Settings:
    auto_sync: bool = True
    has_launchers: bool = False
    """Whether kernels can be launched by name."""
    workspace_at: int | None = None
    """The parameter that is every kernel's workspace, counted from the end."""
    is_pure_simt: bool = False
    unit: str = ""
    """Tells this compilation from others: macros can give one header's static kernel another body in each."""

    def for_unit(self, *words: object) -> "Settings":
        return replace(self, unit=digest_of(*words)[:16])

    @classmethod
    def of(cls, flags: Sequence[str], auto_sync: bool, has_launchers: bool) -> "Settings":
        """The toolkit's launchers read two macros."""
        macros = {flag[2:].partition("=")[0] for flag in flags if flag.startswith("-D")}
        has_workspace = has_launchers and "HAVE_WORKSPACE" in macros
        workspace_at = 1 + ("HAVE_TILING" in macros) if has_workspace else None
        return cls(auto_sync, has_launchers, workspace_at, PURE_SIMT in flags)


def for_vector_cores(text: str, kernels: Sequence[Kernel], settings: Settings, cube_code: str) -> str:
    """This is the host's code too. `cube_code` is for device/isa/internal/program_kernels.py."""
    by_name = launchable_by_name(kernels) if settings.has_launchers else []

    def wrap(kernel: Kernel) -> tuple[str, str]:
        auto_sync = str(settings.auto_sync).lower()
        declare = f"{_OURS}::Declare({_type_of(kernel)}, {kernel.schedule_mode or -1}, {auto_sync}"
        first = f"{declare}, {c_string(cube_code)});"
        if cube_code == CUBE_CODE_PRESENT:
            found = f"{_OURS}::FindCubeKernel({c_string(settings.unit)}, {_SIGNATURE})"
            first = (
                f"if (void* opsrepoTwin = {found}; {declare}, opsrepoTwin ? {c_string(cube_code)} : {_NO_TWIN})) "
                f"return reinterpret_cast<void (*)({_parameters(kernel)})>(opsrepoTwin)({_arguments(kernel)});"
            )
        # The bare return does not compile unless the kernel returns void, as it must.
        first = f"{_refuse_unknown_types(kernel)} if (false) return; {first}"
        if settings.is_pure_simt:
            return f"{first} ::opsrepo::simt::RunKernel([=]() mutable {{", "); }"
        return first + _take_workspace(kernel, settings), _launchers(kernel) if kernel.name in by_name else ""

    return _wrapped(text, kernels, wrap)


def for_cube_cores(text: str, kernels: Sequence[Kernel], settings: Settings) -> str:
    """Each body becomes a function that can be named from inside the kernel, even if that is a template."""

    def wrap(kernel: Kernel) -> tuple[str, str]:
        first = f"struct OpsrepoCube {{ static void Run({_parameters(kernel)}) {{"
        last = (
            f"}}; __attribute__((used)) static {_OURS}::CubeKernel<decltype(&OpsrepoCube::Run)> {CUBE_ENTRY} = "
            f"{{{c_string(settings.unit)}, {_SIGNATURE}, &OpsrepoCube::Run}}; "
            f"OpsrepoCube::Run({_arguments(kernel)}); }}"
        )
        return first + _take_workspace(kernel, settings), last

    return _wrapped(text, kernels, wrap)


def launchable_by_name(kernels: Sequence[Kernel]) -> list[str]:
    counts = Counter(kernel.name for kernel in kernels)
    return [kernel.name for kernel in kernels if counts[kernel.name] == 1 and not kernel.is_template]


def _wrapped(text: str, kernels: Sequence[Kernel], wrap: Callable[[Kernel], tuple[str, str]]) -> str:
    """`wrap` gives what follows each brace of a body. Neither has a line break."""
    pieces, done = [], 0
    for kernel in kernels:
        first, last = wrap(kernel)
        pieces += [text[done : kernel.start], first, text[kernel.start : kernel.end], last]
        done = kernel.end
    return "".join([*pieces, text[done:]])


def _refuse_unknown_types(kernel: Kernel) -> str:
    unknown = (name for name in kernel.task_types.values() if name not in KERNEL_TYPES.values())
    advice = "is not a kernel type. Write a name such as KERNEL_TYPE_AIV_ONLY."
    return "".join(f"static_assert(false, {c_string(f'{name} {advice}')}); " for name in unknown)


def _type_of(kernel: Kernel) -> str:
    if kernel.cores and kernel.is_mixed:
        return f"{_OURS}::MixedType<({kernel.cores[0]}), ({kernel.cores[1]})>()"
    if kernel.cores:
        return c_string("AIC_ONLY" if kernel.cores[0] == "1" else "AIV_ONLY")
    keyed = (
        f"{_OURS}::TilingKey() == static_cast<uint64_t>({key}) ? {c_string(name)} : "
        for key, name in kernel.task_types.items()
        if key is not None
    )
    return "".join(keyed) + c_string(kernel.task_types.get(None, ""))


def _parameters(kernel: Kernel) -> str:
    return ", ".join(each.declaration for each in kernel.parameters)


def _arguments(kernel: Kernel) -> str:
    return ", ".join(each.name + "..." * each.is_pack if each.name else "{}" for each in kernel.parameters)


def _take_workspace(kernel: Kernel, settings: Settings) -> str:
    chosen = [each for each in kernel.parameters if each.is_workspace]
    if not chosen and settings.workspace_at is not None:
        chosen = [*kernel.parameters[-settings.workspace_at :][:1]]
    names = [each.name for each in chosen if each.name]
    return "".join(f" (void*&){name} = {_OURS}::TakeWorkspace({name});" for name in names)


def _launchers(kernel: Kernel) -> str:
    """What the generated header calls, and the C function that the toolkit's header would declare."""
    name, count = kernel.name, len(kernel.parameters)
    exported = 'extern "C" __attribute__((weak, visibility("default"))) uint32_t'
    spelled = c_string(", ".join(each.name or f"argument {at}" for at, each in enumerate(kernel.parameters, 1)))
    parameters = "".join(f", {_OURS}::HostParameter<{name}, {at}> p{at}" for at in range(count))
    return (
        f" {exported} opsrepo_launch_{name}(const {_OURS}::NamedLaunch& launch)"
        f"{{ return {_OURS}::LaunchTyped({name}, {c_string(name)}, {spelled}, launch); }}"
        # By another name here, since the source may declare it with other pointer types.
        f' {exported} opsrepo_plain_{name}(uint32_t, void*{parameters}) __asm__("aclrtlaunch_{name}");'
        f" {exported} opsrepo_plain_{name}(uint32_t blocks, void* stream{parameters})"
        f"{{ return {_OURS}::ByName{{__builtin_FILE(), __builtin_LINE(), opsrepo_launch_{name}}}"
        f"(blocks, stream{''.join(f', p{at}' for at in range(count))}); }}"
    )
