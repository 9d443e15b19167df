#include "restore/nl_means.h"

#include <numbers>

#include "core/parallel.h"

namespace sparsesr {
namespace {

/// 2^x for x ≤ 0, to a few parts in a million.
SPARSESR_INLINE Vec exp2(Vec x) {
    using Integers = packet::unpacket_traits<Vec::Packet>::integer_packet;
    constexpr float kBiased = kRounder + 127;
    x = max(x, -125.f);
    const Vec rounded = x + kBiased, rest = x - (rounded - kBiased);
    const Vec power = packet::preinterpret<Vec::Packet>(
        packet::plogical_shift_left<23>(packet::preinterpret<Integers>(rounded.raw)));
    Vec series = mul_add(rest, 0.00958285f, 0.0559064f);
    series = mul_add(series, rest, 0.240241f);
    series = mul_add(series, rest, 0.693124f);
    return mul_add(series, rest, 1.f) * power;
}

/// Wider regions would push a row's weights out of the first-level cache.
constexpr int kMostColumns = 288;
constexpr int kLargestPatch = 15;

/// The pairs of one row of pixels p with their partners q = p + (dy, dx), for one dy and all dx.
/// `pixels`, `change` and `weight` point into planes of one shape; `table` has a row for each dx.
struct PairedRows {
    const float* pixels;
    float *change, *weight, *table;
    std::ptrdiff_t stride, down;
    Span shifts;
    int width;

    float* table_row(int dx) const { return table + (dx - shifts.begin) * stride; }
};

/// Fills the table with squared differences, summed down the patch. kPatch is 0 for any size.
template <int kPatch>
void sum_columns(const PairedRows rows, int any_patch) {
    const int patch = kPatch ? kPatch : any_patch, radius = patch / 2;
    for (int x = 0; x < round_up(rows.width, kLanes) + patch - 1; x += kLanes) {
        const float* top = rows.pixels - radius * rows.stride - radius + x;
        Vec own[kPatch ? kPatch : kLargestPatch];
        for (int y = 0; y < patch; ++y) own[y] = Vec::load(top + y * rows.stride);
        for (int dx = rows.shifts.begin; dx < rows.shifts.end; ++dx) {
            Vec total = 0.f;
            for (int y = 0; y < patch; ++y) {
                const Vec difference = own[y] - Vec::load(top + rows.down + y * rows.stride + dx);
                total = y ? mul_add(difference, difference, total) : difference * difference;
            }
            total.store(rows.table_row(dx) + x);
        }
    }
}

/// Turns the table into weights, and adds w·(y(q) − y(p)) and w to the sums of each p.
template <int kPatch>
void weigh(const PairedRows rows, int any_patch, float slope, const float* log_geometric) {
    const int patch = kPatch ? kPatch : any_patch;
    for (int x = 0; x < rows.width; x += kLanes) {
        const Vec own = Vec::load(rows.pixels + x);
        Vec change = Vec::load(rows.change + x), total = Vec::load(rows.weight + x);
        for (int dx = rows.shifts.begin; dx < rows.shifts.end; ++dx) {
            float* cell = rows.table_row(dx) + x;
            Vec distance = Vec::load(cell);
            for (int i = 1; i < patch; ++i) distance += Vec::load(cell + i);
            const Vec weight = exp2(mul_add(distance, slope, log_geometric[dx]));
            weight.store(cell);
            change = mul_add(weight, Vec::load(rows.pixels + rows.down + x + dx) - own, change);
            total += weight;
        }
        change.store(rows.change + x);
        total.store(rows.weight + x);
    }
}

/// Adds the same weights to the sums of each q in `columns`, two vectors at a time to hide the latency.
void add_to_partners(const PairedRows rows, Span columns) {
    for (int x = columns.begin; x < columns.end; x += 2 * kLanes) {
        const std::ptrdiff_t at = rows.down + x;
        const Vec own[] = {Vec::load(rows.pixels + at), Vec::load(rows.pixels + at + kLanes)};
        Vec change[] = {0.f, 0.f}, total[] = {0.f, 0.f};
        for (int dx = rows.shifts.begin; dx < rows.shifts.end; ++dx) {
            SPARSESR_UNROLL
            for (int i = 0; i < 2; ++i) {
                const Vec weight = Vec::load(rows.table_row(dx) + x + i * kLanes - dx);
                change[i] = mul_add(weight, Vec::load(rows.pixels + x + i * kLanes - dx) - own[i], change[i]);
                total[i] += weight;
            }
        }
        for (int i = 0; i < 2; ++i) {
            (Vec::load(rows.change + at + i * kLanes) + change[i]).store(rows.change + at + i * kLanes);
            (Vec::load(rows.weight + at + i * kLanes) + total[i]).store(rows.weight + at + i * kLanes);
        }
    }
}

template <int kPatch>
void denoise_columns(const Plane& noisy, Rect target, const NlmSettings& settings, Plane& result) {
    const int radius = settings.search / 2, margin = round_up(2 * radius + settings.patch + 2 * kLanes, 16);
    const Span wide = target.x.grown(radius);
    const Rect padded{target.y.grown(settings.reach()),
                      {wide.begin - round_up(settings.reach(), 16), target.x.end + margin}};
    const Plane pixels = noisy.mirrored(padded), change = Plane::zeros(padded), weight = Plane::zeros(padded);
    const Plane table = Plane::zeros({{0, settings.search}, padded.x});
    constexpr float kLog2E = std::numbers::log2e_v<float>;
    const float slope = -kLog2E / (2 * std::max(settings.radiometric_variance, 1e-30f));
    const float spread = settings.geometric_width > 0
                             ? -kLog2E / (2 * std::pow(std::max(settings.geometric_width, 1e-3f), 2.f))
                             : 0;
    Matrix log_geometric(radius + 1, settings.search);
    for (int dy = 0; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx)
            log_geometric(dy, radius + dx) = spread * float(dy * dy + dx * dx);

    for (int y = target.y.begin - radius; y < target.y.end; ++y) {
        cancellation_point();
        for (int dy = 0; dy <= radius; ++dy) {
            if (!target.y.contains(y) && !target.y.contains(y + dy)) continue;
            const PairedRows rows{pixels.at(y, wide.begin),
                                  change.at(y, wide.begin),
                                  weight.at(y, wide.begin),
                                  table.row(0),
                                  pixels.stride(),
                                  dy * pixels.stride(),
                                  {dy ? -radius : 1, radius + 1},
                                  wide.size()};
            sum_columns<kPatch>(rows, settings.patch);
            weigh<kPatch>(rows, settings.patch, slope, &log_geometric(dy, radius));
            add_to_partners(rows, {radius, radius + target.width()});
        }
    }
    result.pixels(target) = pixels.pixels(target) + change.pixels(target) / (weight.pixels(target) + 1);
}

}  // namespace

Plane nl_means(const Plane& noisy, Rect target, const NlmSettings& settings) {
    Plane result(target);
    for (const Span columns : split(target.x, ceil_div(target.width(), kMostColumns)))
        (settings.patch == 3 ? denoise_columns<3> : denoise_columns<0>)(noisy, {target.y, columns}, settings,
                                                                        result);
    return result;
}

}  // namespace sparsesr
