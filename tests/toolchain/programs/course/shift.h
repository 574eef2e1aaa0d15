#pragma once

struct Shift {
    int amount;
};
