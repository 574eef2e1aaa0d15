"""The C API's spellings of the register functions. Each is a signature, and the call of AscendC::Reg that it makes.

In a signature, `V` is a vector of T and `W` one of U; `M` is a mask, and `A` an unaligned register. With `&` it is
written. `S` is a scalar of T, `P` a pointer to the elements of a `V`, and `Q` a pointer to any type.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opsrepo.model.c_api import REGISTER_CASTS

_TYPES = {
    "V": "::opsrepo::reg::Vector<T>",
    "W": "::opsrepo::reg::Vector<U>",
    "M": "vector_bool",
    "A": "vector_align",
}
_POINTERS = {"P": "__ubuf__ E*", "P&": "__ubuf__ E*&", "Q": "__ubuf__ E*"}
_OTHER_TYPES = {"S": "typename ::opsrepo::reg::Vector<T>::ActualT", **_POINTERS}
_SIZED = "::opsrepo::reg::OfSize<T>"
_ALL_LANES = "::opsrepo::reg::Itself(AscendC::Reg::CreateMask<uint8_t>(site))"
_UPDATE, _STAY = "PostLiteral::POST_MODE_UPDATE", "PostLiteral::POST_MODE_NORMAL"


class Spelling(NamedTuple):
    name: str
    parameters: str
    call: str
    """Its arguments are the parameters, in their order, unless it has some of its own."""
    result: str = "void"

    @property
    def template(self) -> str:
        names = ["T"] * ("V" in self._kinds) + ["U"] * ("W" in self._kinds)
        if not self._kinds.isdisjoint(_POINTERS):
            names += ["E"] if names else ["E", "T = E"]
        return f"template <{', '.join(f'class {name}' for name in names) or 'class = void'}>"

    @property
    def declarations(self) -> list[str]:
        return [f"{_spelt(kind)} {name}" for kind, name in self._pairs]

    @property
    def statement(self) -> str:
        function, _, given = self.call.partition("(")
        arguments = given.removesuffix(")").split(", ") if given else [name for _, name in self._pairs]
        # The chip's compiler takes sources by value. Here that would make them other registers.
        passed = {name: f"::opsrepo::reg::Itself({name})" for kind, name in self._pairs if kind in _TYPES}
        if "V" in self._kinds:
            passed |= {name: f"::opsrepo::reg::Holding<T>({name})" for kind, name in self._pairs if kind[0] == "P"}
        spelt = [" + ".join(passed.get(term, term) for term in each.split(" + ")) for each in arguments]
        scope = "" if function.startswith("::") else "AscendC::Reg::"
        return f"{scope}{function}({', '.join([*spelt, 'site'])})"

    @property
    def _kinds(self) -> set[str]:
        return {kind.rstrip("&") for kind, _ in self._pairs}

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        return [(each.split()[0], each.split()[1]) for each in self.parameters.split(", ") if each]


def _spelt(kind: str) -> str:
    if kind.rstrip("&") in _TYPES:
        return f"{'const ' * (not kind.endswith('&'))}{_TYPES[kind.rstrip('&')]}&"
    return _OTHER_TYPES.get(kind, kind)


def _each(parameters: str, names: str) -> Iterator[Spelling]:
    """`names` are such as "abs_sub=AbsSub"; a name alone stands for the same in CamelCase."""
    for word in names.split():
        name, _, call = word.partition("=")
        yield Spelling(f"asc_{name}", parameters, call or name.title().replace("_", ""))


def _computing() -> Iterator[Spelling]:
    yield from _each("V& dst, V src, M mask", "abs neg relu sqrt exp ln not duplicate copy=Move pair_reduce_sum")
    yield from _each("V& dst, V src, M mask", "squeeze reduce_max reduce_min")
    for name in ("squeeze_v2", "squeeze_with_status"):
        yield Spelling(f"asc_{name}", "V& dst, V src, M mask", "Squeeze<T, AscendC::Reg::GatherMaskMode::STORE_REG>")
    for kind in ("max", "min"):
        yield from _each("V& dst, V src, M mask", f"reduce_{kind}_datablock=Reduce{kind.title()}WithDataBlock")
    yield from _each("V& dst, W src, M mask", "reduce_sum reduce_sum_datablock=ReduceDataBlock")
    for name, mode in (("ceil", "CEIL"), ("floor", "FLOOR"), ("rint", "RINT"), ("round", "ROUND"), ("trunc", "TRUNC")):
        yield Spelling(f"asc_{name}", "V& dst, V src, M mask", f"Truncate<T, AscendC::RoundMode::CAST_{mode}>")
    for name, kind in (("frequency", "FREQUENCY"), ("cumulative", "ACCUMULATE")):
        for half in "01":
            call = f"Histograms<U, T, HistogramsBinType::BIN{half}, HistogramsType::{kind}>"
            yield Spelling(f"asc_{name}_histogram_bin{half}", "V& dst, W src, M mask", call)

    binary = "add sub mul div max min and or xor prelu select abs_sub madd=MulDstAdd"
    yield from _each("V& dst, V src0, V src1, M mask", binary)
    yield from _each("V& dst, V src0, W src1, M mask", "shiftleft=ShiftLeft shiftright=ShiftRight")
    yield from _each("V& dst0, V& dst1, V src0, V src1, M mask", "mull")
    yield from _each("M& carry, V& dst, V src0, V src1, M mask", "add sub")
    yield from _each("M& carry, V& dst, V src0, V src1, M carry_src, M mask", "addc=AddC subc=SubC")
    scalars = "add_scalar=Adds mul_scalar=Muls max_scalar=Maxs min_scalar=Mins leakyrelu=LeakyRelu axpy"
    yield from _each("V& dst, V src, S value, M mask", scalars)
    yield from _each(
        "V& dst, V src, int16_t value, M mask", "shiftleft_scalar=ShiftLefts shiftright_scalar=ShiftRights"
    )
    for suffix, layout in (("", "RegLayout::ZERO"), ("_v2", "RegLayout::ONE")):
        yield Spelling(f"asc_exp_sub{suffix}", "V& dst, W src0, W src1, M mask", f"ExpSub<T, U, {layout}>")
        yield Spelling(f"asc_muls{suffix}", "V& dst, W src, float value, M mask", f"MulsCast<T, U, float, {layout}>")
    for test in ("eq", "ne", "lt", "le", "gt", "ge"):
        mode = f"<T, AscendC::CMPMODE::{test.upper()}>"
        yield Spelling(f"asc_{test}", "M& dst, V src0, V src1, M mask", f"Compare{mode}")
        yield Spelling(f"asc_{test}_scalar", "M& dst, V src, S value, M mask", f"Compares{mode}")


def _rearranging() -> Iterator[Spelling]:
    yield from _each("V& dst, S value", "duplicate_scalar=Duplicate arange")
    yield Spelling("asc_arange_descend", "V& dst, S value", "Arange<T, IndexOrder::DECREASE_ORDER>")
    yield from _each("V& dst, S value, M mask", "duplicate_scalar=Duplicate")
    yield from _each("V& dst0, V& dst1, V src0, V src1", "intlv=Interleave deintlv=DeInterleave")
    yield from _each("V& dst, M mask", "unsqueeze")
    yield from _each("V& dst, V src, W index", "gather")
    for names, part in (("pack unpack_lower", "HighLowPart::LOWEST"), ("pack_v2 unpack_upper", "HighLowPart::HIGHEST")):
        for name, function in zip(names.split(), ("Pack", "UnPack"), strict=True):
            yield Spelling(f"asc_{name}", "V& dst, W src", f"{function}<T, U, {part}>")
            yield Spelling(f"asc_{name}", "M& dst, M src", f"{function}<{part}>")
    yield from _each("M& dst, M src0, M src1, M mask", "and or xor select")
    yield from _each("M& dst, M src, M mask", "not copy=Move")
    yield from _each("M& dst, M src", "copy=Move")
    yield Spelling("asc_copy", "M& dst, V src, int16_t part", "::opsrepo::reg::MaskFromPart")
    yield Spelling("asc_clear_ar_spr", "", "ClearSpr<AscendC::SpecialPurposeReg::AR>")
    for bits in (8, 16, 32):
        masks = f"intlv_b{bits}=Interleave<uint{bits}_t> deintlv_b{bits}=DeInterleave<uint{bits}_t>"
        yield from _each("M& dst0, M& dst1, M src0, M src1", masks)
        yield Spelling(f"asc_update_mask_b{bits}", "uint32_t& count", f"UpdateMask<uint{bits}_t>", "vector_bool")
        if bits > 8:
            yield Spelling(f"asc_get_mask_spr_b{bits}", "", f"MoveMask<uint{bits}_t>", "vector_bool")


def _aligned(
    name: str, function: str, dist: str, head: str, tail: str = "", updates: bool = True
) -> Iterator[Spelling]:
    """With no offset, with one of either kind, and with one that moves the pointer afterwards."""
    version = re.search(r"(_v\d)?$", name)
    assert version
    yield Spelling(f"asc_{name}", head + tail, f"{function}<T, {dist}>")
    yield Spelling(f"asc_{name}", f"{head}, addr_reg offset{tail}", f"{function}<T, {dist}>")
    yield Spelling(f"asc_{name}", f"{head}, int32_t offset{tail}", f"{function}<T, {_STAY}, {dist}>")
    if updates:
        updating = f"asc_{name[: version.start()]}_postupdate{version[0]}"
        yield Spelling(
            updating, f"{head.replace('P ', 'P& ')}, int32_t offset{tail}", f"{function}<T, {_UPDATE}, {dist}>"
        )


def _loading() -> Iterator[Spelling]:
    for names, dist in (
        ("loadalign", "NORM"),
        ("loadalign_brc loadalign_brc_elem", "BRC"),
        ("loadalign_brc_v2 loadalign_brc_datablock", "BLK"),
        ("loadalign_brc_v3 loadalign_brc_elem2datablock", "E2B"),
        ("loadalign_upsample", "US"),
        ("loadalign_downsample", "DS"),
        ("loadalign_unpack", "UNPACK"),
        ("loadalign_unpack_v2 loadalign_unpack4", "UNPACK4_B8"),
    ):
        chosen = f"LoadDist::DIST_{dist}" if dist in ("NORM", "BLK", "UNPACK4_B8") else f"{_SIZED}::{dist}"
        for name in names.split():
            yield from _aligned(name, "LoadAlign", chosen, "V& dst, P src")
    yield from _aligned("loadalign_deintlv", "LoadAlign", f"{_SIZED}::DINTLV", "V& dst0, V& dst1, P src")
    for suffix, dist in (("", "NORM"), ("_upsample", "US"), ("_downsample", "DS")):
        yield from _aligned(f"loadalign{suffix}", "LoadAlign", f"MaskDist::DIST_{dist}", "M& dst, P src")
    yield from _each("V& dst, P src", "load")
    yield from _each("A& ureg, P src", "loadunalign_pre=LoadUnAlignPre")
    yield from _each("A& ureg, P src, addr_reg offset", "loadunalign_pre=LoadUnAlignPre")
    yield from _each("V& dst, A& ureg, P src", "loadunalign=LoadUnAlign")
    yield from _each("V& dst, A& ureg, P& src, uint32_t count", "loadunalign_postupdate=LoadUnAlign")
    yield from _each("V& dst, A& ureg, P src, addr_reg& offset, uint32_t inc", "loadunalign_postupdate=LoadUnAlign")
    yield Spelling("asc_gather", "V& dst, Q src, W index, M mask", "Gather")
    yield Spelling("asc_gather_datablock", "V& dst, P src, W index, M mask", "GatherB")
    yield Spelling("asc_gather_datablock", "V& dst, P src, W index", f"GatherB(dst, src, index, {_ALL_LANES})")


def _storing() -> Iterator[Spelling]:
    for name, dist in (
        ("storealign", "StoreDist::DIST_NORM"),
        ("storealign_pack", f"{_SIZED}::PACK"),
        ("storealign_pack_v2", "StoreDist::DIST_PACK4_B32"),
        ("storealign_pack_quarter", "StoreDist::DIST_PACK4_B32"),
    ):
        yield from _aligned(name, "StoreAlign", dist, "P dst, V src", ", M mask")
    for each in _aligned("storealign_1st", "StoreAlign", f"{_SIZED}::FIRST_ELEMENT", "P dst, V src"):
        yield each._replace(call=f"{each.call}(dst, src, {'offset, ' * ('offset' in each.parameters)}{_ALL_LANES})")
    for parameter, arguments in (
        ("", "dst, src0, src1"),
        (", int32_t offset", "dst + offset, src0, src1"),
        (", addr_reg offset", "dst, src0, src1, offset"),
    ):
        call = f"StoreAlign<T, {_SIZED}::INTLV>({arguments}, {_ALL_LANES})"
        yield Spelling("asc_storealign_intlv", f"P dst, V src0, V src1{parameter}", call)
    for suffix, dist in (("", "NORM"), ("_pack", "PACK")):
        yield from _aligned(f"storealign{suffix}", "StoreAlign", f"MaskDist::DIST_{dist}", "P dst, M src")
    strides = "uint16_t block_stride, uint16_t repeat_stride, M mask"
    for suffix, pointer, mode in (("", "P", _STAY), ("_postupdate", "P&", _UPDATE)):
        how = f"<T, DataCopyMode::DATA_BLOCK_COPY, {mode}>"
        yield Spelling(f"asc_loadalign{suffix}", f"V& dst, {pointer} src, {strides}", f"LoadAlign{how}")
        yield Spelling(f"asc_storealign{suffix}", f"{pointer} dst, V src, {strides}", f"StoreAlign{how}")
        call = f"StoreUnAlign<T, {mode}>(dst, src, ureg, count)"
        yield Spelling(f"asc_storeunalign{suffix}", f"{pointer} dst, A& ureg, V src, uint32_t count", call)
        call = f"StoreUnAlignPost<T, {mode}>"
        yield Spelling(f"asc_storeunalign_post{suffix}", f"{pointer} dst, A ureg, int32_t offset", call)
    for parameters in ("P& dst, A& ureg, M src", "P dst, A& ureg, V src"):
        yield Spelling("asc_storeunalign_postupdate", parameters, "StoreUnAlign(dst, src, ureg)")
    call = "StoreUnAlign(dst, src, ureg, offset)"
    yield Spelling("asc_storeunalign_postupdate", "P dst, A& ureg, V src, addr_reg& offset", call)
    yield from _each("P dst, A ureg", "storeunalign_post=StoreUnAlignPost")
    yield from _each("P dst, A ureg, addr_reg offset", "storeunalign_post=StoreUnAlignPost")
    yield from _each("P dst, V src", "store")
    yield from _each("P dst, V src, uint32_t count", "store")
    yield from _each("P dst, V src, W index, M mask", "scatter")
    yield Spelling("asc_scatter", "V src, P dst, W index, M mask", "Scatter(dst, src, index, mask)")


_ELEMENTS = {"e4m3": "fp8_e4m3fn_t", "e5m2": "fp8_e5m2_t", "hif8": "hifloat8_t", "half": "half", "float": "float"}
_ROUNDINGS = {"rn": "RINT", "rna": "ROUND", "rd": "FLOOR", "ru": "CEIL", "rz": "TRUNC", "ro": "ODD", "rh": "HYBRID"}
_ELEMENT = r"u?int(?:8|16|32|64)|int4x2|half|float|bfloat16|hif8|e4m3|e5m2|e1m2x2|e2m1x2"


def _casts() -> Iterator[Spelling]:
    for name in REGISTER_CASTS:
        parts = re.fullmatch(rf"asc_({_ELEMENT})2({_ELEMENT})(?:_(r\w+?))?(_sat)?(?:_v(\d))?", name)
        assert parts, name
        source, target = (
            f"fp4x2_{each[:4]}_t" if re.match(r"e\dm\dx2", each) else _ELEMENTS.get(each, f"{each}_t")
            for each in parts.groups()[:2]
        )
        rounding = f"CAST_{_ROUNDINGS[parts[3]]}" if parts[3] else "UNKNOWN"
        trait = (
            f"::opsrepo::reg::CastAs({int(parts[5] or 1) - 1}, {int(bool(parts[4]))}, AscendC::RoundMode::{rounding})"
        )
        yield Spelling(name, "V& dst, W src, M mask", f"Cast<{target}, {source}, {trait}>(dst, src, mask)")


def register_spellings() -> list[Spelling]:
    return [*_computing(), *_rearranging(), *_loading(), *_storing(), *_casts()]
