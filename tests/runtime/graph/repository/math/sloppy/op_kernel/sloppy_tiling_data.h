#pragma once

enum Fault { NO_FAULT, SKIPS_LAST, WRITES_PADDING, WRITES_FAR, READS_FAR, READS_OUTPUT, TILING_FAILS };

struct SloppyTilingData {
    int length;
    int fault;
};
