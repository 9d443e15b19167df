#include "imaging/resample.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace sparsesr {
namespace {

/// A kernel laid over one axis of the source image.
class AxisKernel {
public:
    AxisKernel(Kernel kernel, int from, int to)
        : kernel_(kernel), from_(from), to_(to), ratio_(double(from) / to), stretch_(std::max(ratio_, 1.0)) {}

    /// The source pixels, inside the image or not, that pixel i reads.
    Span support(int i) const {
        if (kernel_.shape == Kernel::nearest) {
            const int source = nearest_source(i, from_, to_);
            return {source, source + 1};
        }
        return {int(std::floor(centre(i) - radius() + 1e-9)) + 1,
                int(std::ceil(centre(i) + radius() - 1e-9))};
    }

    Span source_of(Span target) const {
        return Span{support(target.begin).begin, support(target.end - 1).end}.within({0, from_});
    }

    double weight(int i, int source) const {
        const double distance = std::abs(source - centre(i)), t = distance / stretch_;
        switch (kernel_.shape) {
            case Kernel::bicubic:
                return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : ((-0.5 * t + 2.5) * t - 4) * t + 2;
            case Kernel::bilinear:
                return 1 - t;
            case Kernel::lanczos:
                return sinc(t) * sinc(t / 3);
            case Kernel::area:
                return std::min(1.0, radius() - distance);
            case Kernel::gaussian:
                return std::exp(-0.5 * std::pow(distance / std::max(kernel_.width, 0.05f), 2));
            default:
                return 1;
        }
    }

    /// Pixels this far apart have the same weights.
    int period() const { return to_ / std::gcd(from_, to_); }

private:
    static double sinc(double t) {
        return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t);
    }
    double centre(int i) const { return (i + 0.5) * ratio_ - 0.5; }
    double radius() const {
        switch (kernel_.shape) {
            case Kernel::bicubic:
                return 2 * stretch_;
            case Kernel::lanczos:
                return 3 * stretch_;
            case Kernel::area:
                return (stretch_ + 1) / 2;
            case Kernel::gaussian:
                return 3.5 * kernel_.width + 0.6;
            default:
                return stretch_;
        }
    }

    Kernel kernel_;
    int from_, to_;
    double ratio_, stretch_;
};

/// An empty map whose rows have room for these spans of source pixels, counted from from.begin.
AxisMap banded(Span from, Span to, const std::vector<Span>& rows) {
    AxisMap map{from, to, 1, {}, {}};
    for (const Span row : rows) map.taps = std::max(map.taps, row.size());
    map.first.reserve(rows.size());
    for (const Span row : rows) map.first.push_back(std::min(row.begin, from.size() - map.taps));
    map.weights.resize(rows.size() * map.taps);
    return map;
}

AxisMap axis_map(const AxisKernel& kernel, Span from, Span to) {
    std::vector<Span> rows(to.size());
    for (int i = 0; i < to.size(); ++i) {
        const Span support = kernel.support(to.begin + i);
        rows[i] = {from.clamp(support.begin) - from.begin, from.clamp(support.end - 1) + 1 - from.begin};
    }
    AxisMap map = banded(from, to, rows);
    const auto weights_of = [&](int i) {
        return &map.weights[std::size_t(i) * map.taps + rows[i].begin - map.first[i]];
    };
    const auto is_inside = [&](int i) { return rows[i].begin > 0 && rows[i].end < from.size(); };
    const int period = kernel.period();
    for (int i = 0; i < to.size(); ++i) {
        float* weights = weights_of(i);
        const int count = rows[i].size();
        if (i >= period && is_inside(i) && is_inside(i - period) && rows[i - period].size() == count) {
            std::copy_n(weights_of(i - period), count, weights);
            continue;
        }
        const bool is_cut_off = kernel.support(to.begin + i).within(from).size() <= 0;
        double total = 0;
        for (int t = 0; t < count; ++t)
            total += weights[t] =
                is_cut_off ? 1.f : float(kernel.weight(to.begin + i, from.begin + rows[i].begin + t));
        // A window's edge may leave only a kernel's negative lobe; such pixels are cropped later.
        for (int t = 0; t < count; ++t)
            weights[t] = total > 1e-30 ? float(weights[t] / total) : 1.f / float(count);
    }
    return map;
}

/// kTaps is 0 where the count is only known at run time.
template <int kTaps>
SPARSESR_INLINE Vec weighted_sum(const float* weights, int taps, const float* in, std::ptrdiff_t stride) {
    Vec total = Vec(weights[0]) * Vec::load(in);
    SPARSESR_UNROLL
    for (int t = 1; t < (kTaps ? kTaps : taps); ++t)
        total = mul_add(weights[t], Vec::load(in + t * stride), total);
    return total;
}

template <int kTaps>
Plane map_columns(const Plane& plane, const AxisMap& map) {
    Plane result({map.to, plane.rect().x});
    const std::ptrdiff_t stride = plane.stride();
    const int width = plane.width(), taps = map.taps;
    for (int i = 0; i < map.to.size(); ++i) {
        const float* in = plane.at(map.from.begin + map.first[i], plane.rect().x.begin);
        const float* weights = &map.weights[std::size_t(i) * taps];
        float held[kTaps ? kTaps : 1];  // cannot alias the output, so stays in registers
        if (kTaps) weights = std::copy_n(weights, kTaps, held) - kTaps;
        float* out = result.row(i);
        for (int x = 0; x < width; x += kLanes)
            weighted_sum<kTaps>(weights, taps, in + x, stride).store(out + x);
    }
    return result;
}

/// Turns kLanes rows at a time on their side, so that each lane filters one row.
template <int kTaps>
Plane map_rows(const Plane& plane, const AxisMap& map) {
    const int height = plane.height(), from = map.from.size(), to = map.to.size(), taps = map.taps;
    if (height < kLanes) {
        const Span rows = plane.rect().y;
        Plane result = map_rows<kTaps>(plane.window({{rows.begin, rows.begin + kLanes}, map.from}), map);
        return result.window({rows, map.to});
    }
    Plane result({plane.rect().y, map.to});
    const Buffer<Vec> columns(round_up(from, kLanes));
    const float* const turned = floats(columns.data());
    const float* const weights = map.weights.data();
    const int* const first = map.first.data();
    for (int next = 0; next < height; next += kLanes) {
        const int y = std::min(next, height - kLanes);
        const float* in = plane.at(plane.rect().y.begin + y, map.from.begin);
        for (int x = 0; x < from; x += kLanes) transpose(in + x, plane.stride(), floats(&columns[x]), kLanes);
        for (int x = 0; x < to; x += kLanes) {
            Vec block[kLanes];
            SPARSESR_UNROLL
            for (int lane = 0; lane < kLanes; ++lane) {
                const std::ptrdiff_t i = std::min(x + lane, to - 1);
                block[lane] =
                    weighted_sum<kTaps>(weights + i * taps, taps, turned + first[i] * kLanes, kLanes);
            }
            transpose(floats(block), kLanes, result.row(y) + x, result.stride());
        }
    }
    return result;
}

template <class Function>
Plane with_taps(int taps, Function function) {
    if (taps == 2) return function(std::integral_constant<int, 2>{});
    if (taps == 4) return function(std::integral_constant<int, 4>{});
    if (taps == 7) return function(std::integral_constant<int, 7>{});
    if (taps == 8) return function(std::integral_constant<int, 8>{});
    return function(std::integral_constant<int, 0>{});
}

}  // namespace

AxisMap AxisMap::transposed() const {
    const auto for_each_weight = [&](auto visit) {
        for (int i = 0; i < to.size(); ++i)
            for (int t = 0; t < taps; ++t)
                if (const float weight = weights[std::size_t(i) * taps + t]; weight != 0)
                    visit(i, first[i] + t, weight);
    };
    std::vector<Span> rows(from.size());
    for_each_weight([&](int i, int j, float) { rows[j] = {rows[j].size() ? rows[j].begin : i, i + 1}; });
    AxisMap map = banded(to, from, rows);
    for_each_weight([&](int i, int j, float weight) {
        map.weights[std::size_t(j) * map.taps + i - map.first[j]] = weight;
    });
    return map;
}

AxisMap AxisMap::gram() const {
    // `first` never falls, so the rows that overlap one row are a span.
    std::vector<Span> rows(to.size());
    for (int i = 0; i < to.size(); ++i)
        rows[i] = {int(std::upper_bound(first.begin(), first.end(), first[i] - taps) - first.begin()),
                   int(std::lower_bound(first.begin(), first.end(), first[i] + taps) - first.begin())};
    AxisMap map = banded(to, to, rows);
    const auto weight = [&](int i, int source) { return weights[std::size_t(i) * taps + source - first[i]]; };
    for (int i = 0; i < to.size(); ++i)
        for (int j = rows[i].begin; j < rows[i].end; ++j)
            for (int k = std::max(first[i], first[j]); k < std::min(first[i], first[j]) + taps; ++k)
                map.weights[std::size_t(i) * map.taps + j - map.first[i]] += weight(i, k) * weight(j, k);
    return map;
}

float AxisMap::norm_bound() const {
    return Matrix::Map(weights.data(), to.size(), taps).cwiseAbs().rowwise().sum().maxCoeff();
}

Plane PlaneMap::operator()(const Plane& plane) const {
    const auto along_x = [&](const Plane& in) {
        return with_taps(x.taps, [&](auto taps) { return map_rows<decltype(taps)::value>(in, x); });
    };
    const auto along_y = [&](const Plane& in) {
        return with_taps(y.taps, [&](auto taps) { return map_columns<decltype(taps)::value>(in, y); });
    };
    // Filtering along x costs more, so it runs where there are fewer rows.
    return y.to.size() > plane.height() ? along_y(along_x(plane)) : along_x(along_y(plane));
}

Rect Resize::source_of(Rect target) const {
    return {AxisKernel(kernel, from.height(), to.height()).source_of(target.y),
            AxisKernel(kernel, from.width(), to.width()).source_of(target.x)};
}

PlaneMap Resize::between(Rect source, Rect target) const {
    return {axis_map({kernel, from.height(), to.height()}, source.y, target.y),
            axis_map({kernel, from.width(), to.width()}, source.x, target.x)};
}

}  // namespace sparsesr
