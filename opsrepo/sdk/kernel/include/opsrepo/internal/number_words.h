// CANN's TopK leaves these in the global namespace, and some kernels use them. Far more kernels define the same words
// for themselves, so this is included only when one is found missing.
#pragma once

constexpr unsigned TWO = 2, THREE = 3, FOUR = 4, FIVE = 5, SIX = 6, SEVEN = 7, EIGHT = 8, NINE = 9;
constexpr unsigned TWELVE = 12, SIXTEEN = 16, THIRTY_TWO = 32, FORTYEIGHT = 48;
