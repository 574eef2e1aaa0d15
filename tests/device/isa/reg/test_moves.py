"""The loads, stores, masks and moves between lanes of AscendC::Reg."""

import numpy as np
import pytest

from tests.support.registers import BYTE, BYTES, PRELUDE, SOC, launch, numbers, run

# The load, and which bytes of x the register gets. -1 is a zero.
LOADS = {
    "BRC_B8": 0 * BYTE,
    "BRC_B32": BYTE % 4,
    "US_B16": BYTE // 4 * 2 + BYTE % 2,
    "DS_B8": 2 * BYTE,
    "UNPACK_B16": np.where(BYTE % 4 < 2, BYTE // 4 * 2 + BYTE % 2, -1),
    "UNPACK_B32": np.where(BYTE % 8 < 4, BYTE // 8 * 4 + BYTE % 4, -1),
    "UNPACK4_B8": np.where(BYTE % 4 == 0, BYTE // 4, -1),
    "BLK": BYTE % 32,
    "E2B_B16": BYTE // 32 * 2 + BYTE % 2,
}
# The store under a mask of 40 bytes, and which bytes of the register it writes.
STORES = {
    "NORM_B16": BYTE[:40],
    "FIRST_ELEMENT_B32": BYTE[:4],
    "PACK_B16": BYTE[:40:2],
    "PACK_B32": BYTE[:40][BYTE[:40] % 4 < 2],
    "PACK_B64": BYTE[:40][BYTE[:40] % 8 < 4],
    "PACK4_B32": BYTE[:40:4],
}

SOURCE = (
    PRELUDE
    + "".join(
        f"""KERNEL(load_{dist}) {{ VF(uint8_t, char, uint8_t) R<uint8_t> u; MaskReg m = ALL(uint8_t);
    LoadAlign<uint8_t, LoadDist::DIST_{dist}>(u, x); StoreAlign(z, u, m); END }}\n"""
        for dist in LOADS
    )
    + "".join(
        f"""KERNEL(store_{dist}) {{ VF(uint8_t, char, uint8_t) R<uint8_t> u; uint32_t n = 40;
    MaskReg m = UpdateMask<uint8_t>(n); DataCopy(u, x); DataCopy<uint8_t, StoreDist::DIST_{dist}>(z, u, m); END }}\n"""
        for dist in STORES
    )
    + """
KERNEL(rearranged) { VF(int16_t, uint16_t, int16_t) R<int16_t> u, v, s, t; R<uint16_t> i; R<int32_t> w;
    MaskReg m = ALL(half);
    LoadAlign(u, x); LoadAlign(v, x + 128); LoadAlign(i, y);
    Interleave(s, t, u, v); StoreAlign(z, s, m); StoreAlign(z + 128, t, m);
    DeInterleave(s, t, u, v); StoreAlign(z + 256, t, m);
    Gather(s, u, i); StoreAlign(z + 384, s, m);
    UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(w, u); StoreAlign((int32_t*)(z + 512), w, m);
    Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(i, w); StoreAlign(z + 640, (R<int16_t>&)i, m);
    MaskReg k = CreateMask<half, MaskPattern::M3>();
    Squeeze(s, u, k); StoreAlign(z + 768, s, m);
    Unsqueeze(s, k); StoreAlign(z + 896, s, m); END }
KERNEL(masks) { VF(uint32_t, char, uint32_t) SetVectorMask<float>(0, 0b101); MaskReg j, k, l, n, all = ALL(uint8_t);
    LoadAlign(j, x); LoadAlign(k, x + 8);
    auto put = [&](MaskReg& mask) { StoreAlign<uint32_t, UPDATE>(z, mask, 32); };
    Xor(l, j, k, all); put(l);
    MaskNot(l, j, k); put(l);
    Select(l, j, all, k); put(l);
    Pack(l, j); put(l);
    MaskUnPack<HighLowPart::HIGHEST>(l, j); put(l);
    Interleave<half>(l, n, j, k); put(n);
    LoadAlign<uint32_t, MaskDist::DIST_US>(l, x); put(l);
    R<uint32_t> u; LoadAlign(u, x); MaskGenWithRegTensor<uint32_t, 1>(l, u); put(l);
    l = MoveMask<float>(); put(l);
    l = CreateMask<int64_t, MaskPattern::Q>(); put(l);
    UnalignReg ureg; StoreUnAlign(z, j, ureg); StoreUnAlign(z, k, ureg); StoreUnAlignPost(z, ureg, 0); END }
KERNEL(scattered) { VF(float, uint32_t, float) R<float> u; R<uint32_t> i; uint32_t n = 60;
    MaskReg m = UpdateMask<float>(n), all = ALL(float);
    LoadAlign(i, y); Gather(u, x, i, m); StoreAlign(z, u, all);
    LoadAlign(u, x); Scatter(z + 64, u, i, m);
    LoadAlign<float, DataCopyMode::DATA_BLOCK_COPY>(u, x, 3, m); StoreAlign(z + 192, u, all);
    StoreAlign<float, DataCopyMode::DATA_BLOCK_COPY>(z + 256, u, 2, m);
    ShiftRights(i, i, int16_t(2), all); Muls(i, i, 32, all); GatherB(u, x, i, all); StoreAlign(z + 384, u, all); END }
KERNEL(scattered_bytes) { VF(uint8_t, uint16_t, uint8_t) R<uint16_t> u, i; MaskReg m = ALL(half);
    LoadAlign(i, y); DataCopyGather(u, x, i, m); StoreAlign((uint16_t*)z, u, m);
    DataCopyScatter(z + 256, (R<uint8_t>&)u, i, m); END }
KERNEL(unaligned) { VF(half, char, half) R<half> u; UnalignRegForLoad in; UnalignRegForStore held; x += 3; z += 5;
    LoadUnAlignPre(in, x);
    for (int i = 0; i < 5; ++i) { LoadUnAlign(u, in, x, 100); StoreUnAlign(z, u, held, 100); }
    StoreUnAlignPost(z, held, 0);
    Load(u, x); Store(z, u, 7); END }
KERNEL(transposed) { VF(float, char, float) R<float> u; MaskReg m = ALL(float);
    for (uint16_t i = 0; i < 2; ++i) for (uint16_t j = 0; j < 3; ++j) {
        LoadAlign(u, x, CreateAddrReg<float>(i, 192, j, 64)); StoreAlign(z, u, CreateAddrReg<float>(i, 64, j, 128), m);
    } END }
KERNEL(intrinsics) { VF(float, char, float) R<float> u; uint32_t count = 3;
    MaskReg all = pset_b32(PAT_ALL), some = plt_b32(count, POST_UPDATE);
    vbr(u, 7.0f); vdup(u, 2.0f, some, MODE_MERGING); StoreAlign(z, u, all);
    vdup(u, u, all, POS_HIGHEST, MODE_ZEROING); StoreAlign(z + 64, u, some); END }
KERNEL(compacted) { VF(float, char, float) R<float> u; MaskReg k, m = ALL(float); UnalignRegForStore held;
    Reg::ClearSpr<SpecialPurposeReg::AR>();
    for (int i = 0; i < 7; ++i) {
        LoadAlign<float, UPDATE>(u, x, 64); Compares<float, CMPMODE::GT>(k, u, 0, m);
        Squeeze<float, Reg::GatherMaskMode::STORE_REG>(u, u, k); StoreUnAlign(z, u, held);
    }
    StoreUnAlignPost(z, held); END
    PRINTF("%d", int(Reg::GetSpr<SpecialPurposeReg::AR>())); }
"""
)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(SOURCE, soc=SOC)


def test_moves_between_lanes(kernels):
    x, index = numbers(256, np.int16), numbers(128, np.uint16, 1)
    u, v = x[:128], x[128:]
    expected = [
        np.stack([u, v], 1).ravel(),
        x[1::2],
        u[index % 128],
        u[64:].astype(np.int32).view(np.int16),
        np.pad(u[64:], (64, 0)),
        np.pad(u[::3], (0, 85)),
        (np.arange(128) + 2) // 3,
    ]
    np.testing.assert_array_equal(run(kernels, "rearranged", x, index, np.int16), np.concatenate(expected))


def test_masks(kernels):
    x = numbers(256, np.uint8)
    bits = np.unpackbits(x, bitorder="little")
    j, k = bits[:256], bits[256:512]
    expected = [
        j ^ k,
        (1 - j) & k,
        np.where(k, j, 1),
        np.pad(j[::2], (0, 128)),
        np.kron(j[128:], [1, 0]),
        np.stack([j.reshape(-1, 2), k.reshape(-1, 2)], 1).ravel()[256:],
        j[:128].repeat(2),
        j[64:128].repeat(4),
        np.isin(BYTE // 4, [0, 2]),
        (BYTE % 8 == 0) & (BYTE < 64),
        j[::4],
        k[::4],
    ]
    z = np.unpackbits(run(kernels, "masks", x, dtype=np.uint8), bitorder="little")
    np.testing.assert_array_equal(z[:2688], np.concatenate(expected))


@pytest.mark.parametrize("dist", LOADS)
def test_distributions_of_loads(kernels, dist):
    x = numbers(512, np.uint8)
    np.testing.assert_array_equal(run(kernels, f"load_{dist}", x, dtype=np.uint8)[:256], np.append(x, 0)[LOADS[dist]])


@pytest.mark.parametrize("dist", STORES)
def test_distributions_of_stores(kernels, dist):
    x = numbers(256, np.uint8)
    assert np.trim_zeros(run(kernels, f"store_{dist}", x, dtype=np.uint8), "b").tolist() == x[STORES[dist]].tolist()


def test_gathers_scatters_and_strides(kernels):
    x, index = numbers(512, np.float32), np.random.default_rng(0).permutation(128)[:64].astype(np.uint32)
    expected, blocks = np.zeros(512, np.float32), x.reshape(-1, 8)
    expected[:60] = x[index[:60]]
    expected[64 + index[:60]] = x[:60]
    expected[192:256] = blocks[:24:3].ravel()
    expected[256:384].reshape(8, 16)[:, :8] = np.where(np.arange(64) < 60, blocks[:24:3].ravel(), 0).reshape(8, 8)
    expected[384:448] = blocks[index[:8] // 4].ravel()
    np.testing.assert_array_equal(run(kernels, "scattered", x, index), expected)


def test_gathered_bytes_are_widened_and_scattered_ones_come_from_even_lanes(kernels):
    x, index = numbers(256, np.uint8), np.random.default_rng(0).permutation(256)[:128].astype(np.uint16)
    z = run(kernels, "scattered_bytes", x, index, np.uint8)
    np.testing.assert_array_equal(z[:256].view(np.uint16), x[index])
    np.testing.assert_array_equal(z[256:512], np.where(np.isin(BYTE, index), x, 0))


def test_unaligned_sequences(kernels):
    x = numbers(BYTES // 2, np.float16)
    np.testing.assert_array_equal(run(kernels, "unaligned", x, dtype=np.float16), np.pad(x[3:510], (5, 512)))


def test_address_registers(kernels):
    x = numbers(384, np.float32)
    np.testing.assert_array_equal(run(kernels, "transposed", x)[:384], x.reshape(2, 3, 64).transpose(1, 0, 2).ravel())


def test_squeezed_lanes_are_stored_without_gaps(kernels):
    x = numbers(448, np.float32)
    outcome, z = launch(kernels, "compacted", x)
    assert (outcome.findings, outcome.printed) == ([], str(4 * (x > 0).sum()))
    np.testing.assert_array_equal(np.trim_zeros(z), x[x > 0])


def test_the_compiler_s_intrinsics(kernels):
    assert run(kernels, "intrinsics")[:128].tolist() == [2] * 3 + [7] * 61 + [7] * 3 + [0] * 61
