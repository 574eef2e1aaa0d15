#pragma once

struct TilingData {
    int value;
};
