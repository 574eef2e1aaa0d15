"""A SoC as host code reads it through fe::PlatFormInfos: text values, by section and key."""

from opsrepo.model.soc import Soc

_BYTES_PER_CYCLE = {2201: {"ddr_rate": 32, "l2_rate": 110}}
"""By architecture. No figures are published for the others."""
_ATLAS_A2_PATHS = {
    "Intrinsic_mmad": "f16f16f32,bf16bf16f32,f32f32f32,s32s8s8,s32s4s4",
    "Intrinsic_fix_pipe_l0c2out": "f32,s32,f16",
    "Intrinsic_data_move_l12bt": "f32,s32,f16",
    "Intrinsic_data_move_out2l1_nd2nz": "u8,s8,f16,u16,s16,f32,s32,u32",
}
_CUBE_PATHS = {
    2201: _ATLAS_A2_PATHS,
    3510: {
        **_ATLAS_A2_PATHS,
        "Intrinsic_mmad": "f16f16f32,bf16bf16f32,f32f32f32,s32s8s8",
        "Intrinsic_data_move_l12bt": "f32,s32,f16,bf16",
    },
}
"""By architecture, with their dtypes. Matrix operators tell the generations apart by these, and not by name."""


def platform_sections(soc: Soc) -> dict[str, dict[str, str]]:
    core_types = ["AICore" if soc.unified_cores else "CubeCore", *(["VectorCore"] if soc.vector_cores else [])]
    sections: dict[str, dict[str, object]] = {
        "version": {"SoC_version": soc.chip, "Short_SoC_version": soc.short_name, "NpuArch": soc.npu_arch},
        "SoCInfo": {
            "ai_core_cnt": soc.cube_cores,
            "cube_core_cnt": soc.cube_cores,
            "vector_core_cnt": soc.vector_cores,
            "core_type_list": ",".join(core_types),
            "l2_size": soc.l2_bytes,
            "memory_size": soc.memory_bytes,
        },
        "AICoreSpec": {
            "cube_freq": soc.mhz,
            "l0_a_size": soc.l0a_bytes,
            "l0_b_size": soc.l0b_bytes,
            "l0_c_size": soc.l0c_bytes,
            "l1_size": soc.l1_bytes,
            "bt_size": soc.bias_table_bytes,
            "fb0_size": soc.fixpipe_buffer_bytes,
            "ub_size": soc.ub_bytes,
            "ubblock_size": 32,
        },
        "AICoreMemoryRates": dict(_BYTES_PER_CYCLE.get(soc.npu_arch, {})),
        "AICoreintrinsicDtypeMap": dict(_CUBE_PATHS.get(soc.npu_arch, {})),
        # Our own section, for what PlatformAscendC adds to the chip's figures.
        "Toolkit": {
            "soc_version": soc.soc_version,
            "opdev_version": soc.opdev_version,
            "reserved_bytes": soc.reserved_bytes,
            "system_workspace_bytes": soc.system_workspace_bytes,
        },
    }
    return {name: {key: str(value) for key, value in section.items()} for name, section in sections.items()}
