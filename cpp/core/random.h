#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

namespace sparsesr {

/// SplitMix64. The standard distributions differ between compilers; these do not.
class Random {
public:
    /// Each (seed, stream) gives its own sequence, so work can be seeded by its index.
    explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(seed) {
        state_ = bits() ^ stream;
        state_ = bits();
    }

    std::uint64_t bits() {
        std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
        return z ^ (z >> 31);
    }
    int below(std::size_t limit) { return int(bits() % limit); }
    float uniform(float low = 0, float high = 1) {
        return low + (high - low) * (float(bits() >> 40) * 0x1p-24f);
    }
    float log_uniform(float low, float high) { return low * std::pow(high / low, uniform()); }
    bool chance(float probability) { return uniform() < probability; }
    float normal() {
        const float radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(uniform(0, 6.2831853f));
    }
    /// An index, as likely as its weight.
    int choose(const std::vector<float>& weights) {
        float total = 0;
        for (const float weight : weights) total += weight;
        float rest = uniform(0, total);
        int chosen = 0;
        for (int i = 0; i < int(weights.size()) && rest >= 0; rest -= weights[i++])
            if (weights[i] > 0) chosen = i;
        return chosen;
    }
    std::vector<int> permutation(int count) {
        std::vector<int> order(count);
        for (int i = 0; i < count; ++i) {
            order[i] = i;
            std::swap(order[i], order[below(i + 1)]);
        }
        return order;
    }

private:
    std::uint64_t state_;
};

}  // namespace sparsesr
