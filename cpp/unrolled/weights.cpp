#include "unrolled/weights.h"

namespace sparsesr {

NoiseLevels::Blend NoiseLevels::blend(Noise noise) const {
    const int kind = sigmas[int(noise.kind)].empty() ? 0 : int(noise.kind);
    int lower = 0, upper = 1;
    for (int earlier = 0; earlier < kind; ++earlier) upper += int(sigmas[earlier].size());
    float below = 0;
    for (const float level : sigmas[kind]) {
        if (noise.sigma <= level) return {lower, upper, (noise.sigma - below) / (level - below)};
        below = level;
        lower = upper++;
    }
    return {lower, lower, 0};
}

std::vector<Noise> NoiseLevels::sets() const {
    std::vector<Noise> all(1);
    for (int kind = 0; kind < kNoiseKinds; ++kind)
        for (const float sigma : sigmas[kind]) all.push_back({sigma, NoiseKind(kind)});
    return all;
}

}  // namespace sparsesr
