"""The chips that can be emulated. A new SoC is one more entry in SOCS.

Figures come from public documentation; none was measured on hardware.
"""

from dataclasses import dataclass, replace

from opsrepo.model import timing as timings
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.timing import Timing

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB
SOC_VARIABLE = "OPSREPO_SOC"


@dataclass(frozen=True)
class Soc:
    name: str
    """As in `AddConfig` and `--soc`."""
    chip: str
    """The member of the family that is emulated, as `aclrtGetSocName` spells it."""
    isa: str
    """The SoC whose instructions it has, with their dtypes and exceptions. Mostly its own name."""
    soc_version: str
    """The `platform_ascendc::SocVersion` enumerator."""
    cce_aicore: int
    npu_arch: int
    cube_cores: int
    """Cube cores, or all the unified cores where cube and vector units share one."""
    vector_cores: int
    """Cores that have only a vector unit."""
    unified_cores: bool
    mhz: int
    ub_bytes: int
    l1_bytes: int
    l0c_bytes: int
    l2_bytes: int
    memory_bytes: int
    system_workspace_bytes: int
    """What `GetLibApiWorkSpaceSize` returns, and how far the kernel's workspace pointer is advanced."""
    reserved_bytes: int = 0
    """Subtracted from UB and L1 by `GetCoreMemSize`."""
    scratch_offset: int | None = None
    """Where some instructions keep 8 KiB of scratch in UB."""
    l0a_bytes: int = 64 * KIB
    l0b_bytes: int = 64 * KIB
    bias_table_bytes: int = KIB
    fixpipe_buffer_bytes: int = 2 * KIB
    malloc_padding_bytes: int = 32
    """What `aclrtMalloc` adds, after it has rounded a size up to 32 bytes."""
    aliases: tuple[str, ...] = ()
    has_ascend_c: bool = True
    """False for a chip that is older than Ascend C. It runs TBE DSL operators."""
    single_block: bool = False
    """Whether a launch may have only one block."""
    has_simt: bool = False
    lacking_dtypes: tuple[str, ...] = ()
    """Those that no instruction takes, whatever its declaration lists for other SoCs."""
    lacking_scalars: tuple[str, ...] = ("double",)
    """The C++ types that scalar code can neither compute with nor convert."""
    opdev_version: int = 99999
    """The value of `op::SocVersion` that hand-written aclnn code sees. The default is the reserved one."""
    timing: Timing = timings.ATLAS_A2

    def __str__(self) -> str:
        return self.name

    @property
    def short_name(self) -> str:
        """The family as the toolkit spells it, such as Ascend910B."""
        return self.chip[: len(self.name)]

    @property
    def kernel_cores(self) -> int:
        """How many blocks of a vector kernel run at once."""
        return self.cube_cores if self.unified_cores else self.vector_cores


_ATLAS_A2 = Soc(
    name="ascend910b",
    chip="Ascend910B1",
    isa="ascend910b",
    soc_version="ASCEND910B",
    opdev_version=1,
    cce_aicore=220,
    npu_arch=2201,
    cube_cores=24,
    vector_cores=48,
    unified_cores=False,
    mhz=1850,
    ub_bytes=192 * KIB,
    l1_bytes=512 * KIB,
    l0c_bytes=128 * KIB,
    l2_bytes=192 * MIB,
    memory_bytes=64 * GIB,
    system_workspace_bytes=16 * MIB,
    reserved_bytes=256,
    scratch_offset=184 * KIB,
)

# CANN Kit's documentation gives its one unified core. docs/guides/kirin.md says which figures are assumed.
KIRIN_9020 = Soc(
    name="kirin9020",
    chip="Kirin9020",
    isa="kirin9020",
    soc_version="KIRIN9020",
    cce_aicore=310,
    npu_arch=3103,
    cube_cores=1,
    vector_cores=0,
    unified_cores=True,
    mhz=1000,
    ub_bytes=128 * KIB,
    l1_bytes=1 * MIB,
    l0c_bytes=128 * KIB,
    l2_bytes=0,
    memory_bytes=8 * GIB,
    system_workspace_bytes=2 * MIB,
    timing=timings.like_atlas_a2(memory_gb_per_second=51),
    single_block=True,
    lacking_dtypes=("bfloat16", "int64", "uint64", "float64"),
    lacking_scalars=("double", "bfloat16_t"),
)

SOCS = (
    _ATLAS_A2,
    replace(_ATLAS_A2, name="ascend910_93", chip="Ascend910_9391", opdev_version=2),
    Soc(
        name="ascend950",
        lacking_scalars=(),
        has_simt=True,
        chip="Ascend950PR_9599",
        isa="ascend950",
        soc_version="ASCEND950",
        opdev_version=3,
        cce_aicore=310,
        npu_arch=3510,
        cube_cores=36,
        vector_cores=72,
        unified_cores=False,
        mhz=1800,
        ub_bytes=248 * KIB,
        l1_bytes=512 * KIB,
        l0c_bytes=256 * KIB,
        l2_bytes=128 * MIB,
        memory_bytes=128 * GIB,
        system_workspace_bytes=16 * MIB,
        malloc_padding_bytes=0,
        bias_table_bytes=4 * KIB,
        fixpipe_buffer_bytes=4 * KIB,
        aliases=("ascend910_95",),
        timing=timings.ASCEND_950,
    ),
    Soc(
        name="ascend310p",
        lacking_scalars=("double", "bfloat16_t"),
        chip="Ascend310P3",
        isa="ascend310p",
        soc_version="ASCEND310P",
        opdev_version=6,
        cce_aicore=200,
        npu_arch=2002,
        cube_cores=8,
        vector_cores=7,
        unified_cores=True,
        mhz=1060,
        ub_bytes=256 * KIB,
        l1_bytes=1 * MIB,
        l0c_bytes=256 * KIB,
        l2_bytes=16 * MIB,
        memory_bytes=24 * 10**9,
        system_workspace_bytes=2 * MIB,
        scratch_offset=248 * KIB,
        timing=timings.like_atlas_a2(memory_gb_per_second=204),
    ),
    Soc(
        name="ascend310b",
        chip="Ascend310B1",
        isa="ascend310b",
        soc_version="ASCEND310B",
        opdev_version=7,
        cce_aicore=300,
        npu_arch=3002,
        cube_cores=1,
        vector_cores=0,
        unified_cores=True,
        mhz=1224,
        ub_bytes=248 * KIB,
        l1_bytes=1 * MIB,
        l0c_bytes=128 * KIB,
        l2_bytes=4 * MIB,
        memory_bytes=32 * GIB,
        timing=timings.like_atlas_a2(memory_gb_per_second=51),
        system_workspace_bytes=2 * MIB,
    ),
    Soc(
        name="ascend310",
        chip="Ascend310",
        isa="ascend310",
        soc_version="ASCEND310",
        opdev_version=5,
        cce_aicore=100,
        npu_arch=1001,
        cube_cores=2,
        vector_cores=0,
        unified_cores=True,
        mhz=680,
        ub_bytes=248 * KIB,
        l1_bytes=1 * MIB,
        l0c_bytes=256 * KIB,
        l2_bytes=8 * MIB,
        memory_bytes=8 * GIB,
        system_workspace_bytes=0,
        has_ascend_c=False,
    ),
    KIRIN_9020,
)

DEFAULT_SOC = _ATLAS_A2


def find_soc(spelling: str) -> Soc | None:
    """The family of a name such as ascend910b, Ascend910B3 or ai_core-Ascend910B; None if it is none of ours."""
    wanted = spelling.strip().lower().removeprefix("ai_core-")
    for soc in SOCS:
        for family in (soc.name, *soc.aliases):
            member = wanted.removeprefix(family)
            # A chip's full name adds a model number to its family's: 910B4-1, 910_9372, 950PR_9599.
            number = member.removeprefix("pr_").removeprefix("dt_")
            if wanted.startswith(family) and (not member or number[:1].isdigit()):
                return soc
    return None


def soc_named(spelling: str) -> Soc:
    soc = find_soc(spelling)
    if soc is None:
        names = [soc.name for soc in SOCS]
        hint = did_you_mean(spelling if spelling[:1].isalpha() else f"ascend{spelling}", names)
        raise UsageError(f"unknown SoC '{spelling}'.{hint} The emulated SoCs are {', '.join(names)}.")
    return soc
