#include "restore/nl_means.h"

#include <numbers>

#include "core/parallel.h"

namespace sparsesr {
namespace {

/// 2^x for x ≤ 0, to a few parts in a million.
SPARSESR_INLINE Vec exp2(Vec x) {
    using Integers = packet::unpacket_traits<Vec::Packet>::integer_packet;
    // Adding this leaves the rounded x, with the exponent's bias, in the low bits.
    constexpr float kRounder = 12582912.f + 127;
    x = max(x, -125.f);
    const Vec rounded = x + kRounder, rest = x - (rounded - kRounder);
    const Vec power = packet::preinterpret<Vec::Packet>(
        packet::plogical_shift_left<23>(packet::preinterpret<Integers>(rounded.raw)));
    Vec series = mul_add(rest, 0.00958285f, 0.0559064f);
    series = mul_add(series, rest, 0.240241f);
    series = mul_add(series, rest, 0.693124f);
    return mul_add(series, rest, 1.f) * power;
}

/// One row of pixels p with their partners q = p + offset, as pointers into planes of one shape.
struct PairedRows {
    const float* pixels;
    float *change, *weight;
    std::ptrdiff_t stride, offset;
    int width;
};

/// Adds w·(y(q) − y(p)) and w to the sums of both pixels. kPatch is 0 for any size.
template <int kPatch>
void add_pairs(const PairedRows rows, int any_patch, float slope, float log_geometric, float* columns,
               float* weights, float* changes) {
    const int patch = kPatch ? kPatch : any_patch, radius = patch / 2;
    const float* corner = rows.pixels - radius * rows.stride - radius;
    for (int x = 0; x < round_up(rows.width, kLanes) + patch - 1; x += kLanes) {
        Vec total = 0.f;
        for (int dy = 0; dy < patch; ++dy) {
            const float* at = corner + dy * rows.stride + x;
            const Vec difference = Vec::load(at) - Vec::load(at + rows.offset);
            total = dy ? mul_add(difference, difference, total) : difference * difference;
        }
        total.store(columns + x);
    }
    for (int x = 0; x < rows.width; x += kLanes) {
        Vec distance = Vec::load(columns + x);
        for (int dx = 1; dx < patch; ++dx) distance += Vec::load(columns + x + dx);
        const Vec weight = exp2(mul_add(distance, slope, log_geometric));
        const Vec change = weight * (Vec::load(rows.pixels + x + rows.offset) - Vec::load(rows.pixels + x));
        (Vec::load(rows.weight + x) + weight).store(rows.weight + x);
        (Vec::load(rows.change + x) + change).store(rows.change + x);
        weight.store(weights + x);
        change.store(changes + x);
    }
    float *const partner_weight = rows.weight + rows.offset, *const partner_change =
                                                                 rows.change + rows.offset;
    for (int x = 0; x < rows.width; x += kLanes) {
        (Vec::load(partner_weight + x) + Vec::load(weights + x)).store(partner_weight + x);
        (Vec::load(partner_change + x) - Vec::load(changes + x)).store(partner_change + x);
    }
}

}  // namespace

Plane nl_means(const Plane& noisy, Rect target, const NlmSettings& settings) {
    const int radius = settings.search / 2, margin = round_up(2 * radius + settings.patch + 2 * kLanes, 16);
    const Rect padded{target.y.grown(settings.reach()), target.x.grown(margin)};
    const Plane pixels = noisy.mirrored(padded), change = Plane::zeros(padded), weight = Plane::zeros(padded);
    const Plane scratch({{0, 3}, padded.x});
    constexpr float kLog2E = std::numbers::log2e_v<float>;
    const float slope = -kLog2E / (2 * std::max(settings.radiometric_variance, 1e-30f));
    const float spread =
        settings.geometric_width > 0 ? -kLog2E / (2 * std::pow(settings.geometric_width, 2.f)) : 0;
    const auto add = settings.patch == 3 ? add_pairs<3> : add_pairs<0>;

    for (int y = target.y.begin - radius; y < target.y.end; ++y) {
        cancellation_point();
        for (int dy = 0; dy <= radius; ++dy) {
            if (!target.y.contains(y) && !target.y.contains(y + dy)) continue;
            for (int dx = dy ? -radius : 1; dx <= radius; ++dx) {
                const int first = target.x.begin - round_up(std::max(dx, 0), kLanes),
                          last = target.x.end - std::min(dx, 0);
                add({pixels.at(y, first), change.at(y, first), weight.at(y, first), pixels.stride(),
                     dy * pixels.stride() + dx, last - first},
                    settings.patch, slope, spread * float(dy * dy + dx * dx), scratch.row(0), scratch.row(1),
                    scratch.row(2));
            }
        }
    }
    Plane result(target);
    result.pixels() = pixels.pixels(target) + change.pixels(target) / (weight.pixels(target) + 1);
    return result;
}

}  // namespace sparsesr
