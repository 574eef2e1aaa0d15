// The inputs that both examples use, and what they should give.
#ifndef MATMUL_LEAKY_RELU_PROBLEM_H
#define MATMUL_LEAKY_RELU_PROBLEM_H

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

struct Problem {
    // Values that float16 holds exactly. Their periods are primes, so that an element in the wrong place shows.
    Problem(int64_t rows, int64_t terms, int64_t columns) : m(rows), k(terms), n(columns)
    {
        for (int64_t i = 0; i < m * k; ++i) {
            a.push_back(static_cast<float>(i % 23 - 11) / 8);
        }
        for (int64_t i = 0; i < k * n; ++i) {
            b.push_back(static_cast<float>(i % 19 - 9) / 8);
        }
        for (int64_t i = 0; i < n; ++i) {
            bias.push_back(static_cast<float>(i % 7 - 3));
        }
    }

    double Expected(int64_t row, int64_t column) const
    {
        double sum = bias[column];
        for (int64_t i = 0; i < k; ++i) {
            sum += a[row * k + i] * b[i * n + column];
        }
        return sum > 0 ? sum : 0.125 * sum;
    }

    bool Matches(const float* y, double tolerance) const
    {
        for (int64_t i = 0; i < m * n; ++i) {
            const double expected = Expected(i / n, i % n);
            if (!(std::fabs(y[i] - expected) <= tolerance * (std::fabs(expected) + 1))) {
                std::printf("MISMATCH: y[%ld, %ld] is %.9g, expected %.9g\n", i / n, i % n, y[i], expected);
                return false;
            }
        }
        std::printf("[%ld, %ld] x [%ld, %ld]: all %ld values match\n", m, k, k, n, m * n);
        return true;
    }

    int64_t m, k, n;
    std::vector<float> a, b, bias;
};

#endif  // MATMUL_LEAKY_RELU_PROBLEM_H
