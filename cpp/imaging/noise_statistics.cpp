#include "imaging/noise_statistics.h"

#include <array>

#include "imaging/dct.h"

namespace sparsesr {
namespace {

using Values = Eigen::Array<float, 64, 1>;

/// The 8 × 8 blocks of a patch. In each copy the rows follow without gaps, so a block fills whole vectors.
class Blocks {
public:
    Blocks(const float* corner, std::ptrdiff_t stride) {
        for (int x = 0; x < 5; ++x)
            for (int y = 0; y < kSide; ++y) std::copy_n(corner + y * stride + x, 8, copies_[x] + 8 * y);
    }
    /// Counted from the middle one; (−2, −2) is on JPEG's grid.
    auto operator()(int dy, int dx) const { return Values::Map(copies_[2 + dx] + 8 * (2 + dy)); }

private:
    static constexpr int kSide = NoiseStatistics::kSide;
    float copies_[5][kSide * 8];
};

/// Each row averages some of the coefficients. The first six are bands by u + v: 1–2, 3–4, 5–6, 7–8, 9–10 and
/// the rest. Then come the horizontal and the vertical detail, and the middle frequencies.
using Means = Eigen::Matrix<float, 9, 64, Eigen::RowMajor>;
constexpr int kHorizontal = 6, kVertical = 7, kMiddle = 8;

const Means& means() {
    static const Means all = [] {
        Means rows = Means::Zero();
        for (int i = 1; i < 64; ++i) {
            const int u = i % 8, v = i / 8;
            rows(std::min((u + v - 1) / 2, 5), i) = 1;
            if (u + v > 2 && u != v) rows(u > v ? kHorizontal : kVertical, i) = 1;
            rows(kMiddle, i) = u + v > 3 && u + v < 9;
        }
        for (auto row : rows.rowwise()) row /= row.sum();
        return rows;
    }();
    return all;
}

enum Moment { kDiagonal, kFineSkew, kCoarseSkew, kHighlights, kSkewAlong, kSkewDown, kKurtosis, kMoments };

/// Moments of a patch's inner 8 × 8 pixels that are 0 for even Gaussian noise.
Eigen::Array<float, kMoments, 1> shape_of(const Blocks& at) {
    const auto standard = [](Values values) SPARSESR_INLINE_LAMBDA -> Values {
        values -= values.mean();
        return values * (1 / std::sqrt(values.square().mean() + 1e-12f));
    };
    const auto centre = at(0, 0), left = at(0, -1), right = at(0, 1), above = at(-1, 0), below = at(1, 0);
    const Values near = left + right + above + below, far = at(0, -2) + at(0, 2) + at(-2, 0) + at(2, 0);
    const Values fine = standard(4 * centre - near), coarse = standard(2 * centre + near - 1.5f * far);
    const Values along = standard(right - left), down = standard(below - above);
    return {2 * (along * down).mean(),
            fine.cube().mean(),
            coarse.cube().mean(),
            (fine.square() * coarse).mean(),
            along.cube().mean(),
            down.cube().mean(),
            fine.square().square().mean() / 3 - 1};
}

/// Dots on plain paper have the spectrum of white noise, but noise leaves few neighbours equal.
float share_of_repeats(const Blocks& at) {
    constexpr float kLeastStep = 1e-5f;
    return 1 - (at(-2, -1) - at(-2, -2)).abs().min(kLeastStep).mean() / kLeastStep;
}

}  // namespace

std::vector<Site> NoiseStatistics::sites(int pages, Rect rect) {
    const Places places{pages, rect, kSide};
    return places.sample(std::min<long long>(kMostPatches, 50 + places.count() / 2));
}

void NoiseStatistics::add(const float* corner, std::ptrdiff_t stride) {
    Patch patch{Eigen::Array<float, kPatchFeatures, 1>::Ones()};
    const Blocks at(corner, stride);
    const auto spectrum_at = [&](int shift) SPARSESR_INLINE_LAMBDA {
        const Values block = at(shift, shift) - at(shift, shift)[0];
        return Dct::get().forward(Block8::Map(block.data()));
    };
    const Block8 spectra[2] = {spectrum_at(2), spectrum_at(-2)};
    const auto shape = shape_of(at);
    for (const int on_grid : {0, 1}) {
        const Values energy = Values::Map(spectra[on_grid].data()).square();
        const auto mean = [](int row, const Values& values) SPARSESR_INLINE_LAMBDA {
            return (means().row(row).transpose().array() * values).sum();
        };
        for (int band = 0; band < kBands; ++band) patch.values[on_grid * kBands + band] = mean(band, energy);
        if (on_grid) continue;
        patch.values[kCurved] = (energy[2] + energy[9] + energy[16]) / 3;
        patch.values[kLean] = (mean(kHorizontal, energy) + 1e-10f) / (mean(kVertical, energy) + 1e-10f);
        patch.values[kPeak] =
            mean(kMiddle, (energy * (1 / (mean(kMiddle, energy) + 1e-10f))).square()) / 3 + 0.1f;
    }
    if (!std::isfinite(patch.values.sum())) return;
    if (patch.values.head<kBands>().sum() < 1e-13f) {
        ++flat_;
        return;
    }
    patch.values.head<16>() = (patch.values.head<16>() + 1e-10f).log() / 2;
    patch.values[kLean] = std::clamp(2 * patch.values[kLean], -3.f, 3.f);
    patch.values.segment<kMoments>(kShape) = shape.max(-2.f).min(2.f);
    if (!std::isfinite(patch.values.sum())) return;
    patch.values[kBrightness] = corner[4 * stride + 4] + spectra[0](0, 0) / 8;
    patches_.push_back(patch);
    const float repeats = share_of_repeats(at);
    repeats_ += repeats;
    many_repeats_ += repeats * repeats * repeats * repeats;
    constexpr float kSizes[kPaddedBins] = {0.6f, 1.3f, 2.5f, 4.5f, 8, 15};
    for (const int on_grid : {0, 1})
        for (const int index : {1, 2, 8, 9, 16}) {
            const float size = 255 * std::abs(spectra[on_grid].data()[index]);
            SPARSESR_ROLLED
            for (int bin = 0; bin < kPaddedBins; ++bin) small_[on_grid][bin] += size < kSizes[bin];
        }
}

/// From a histogram, because sorting would cost more than all the rest.
std::vector<float> NoiseStatistics::quantiles(int column, std::initializer_list<float> shares) const {
    constexpr int kCells = 160;
    constexpr float kLowest = -12, kCell = 0.08f;
    std::array<int, kCells> counts{};
    for (const Patch& patch : patches_)
        ++counts[int(std::clamp((patch.values[column] - kLowest) * (1 / kCell), 0.f, kCells - 1.f))];
    std::vector<float> found;
    int index = 0, below = 0;
    for (const float share : shares) {
        const float rank = share * float(patches_.size());
        while (float(below + counts[index]) <= rank) below += counts[index++];
        found.push_back(kLowest + kCell * (float(index) + (rank - float(below)) / float(counts[index])));
    }
    return found;
}

NoiseStatistics::Summary NoiseStatistics::summary() const {
    const float level = quantiles(3, {0.3f})[0], count = float(patches_.size());
    std::vector<float> all{level, std::log(count), float(flat_) / (float(flat_) + count), repeats_ / count,
                           many_repeats_ / count};
    for (int column = 0; column < 2 * kBands; ++column)
        for (const float value : quantiles(column, {0.04f, 0.15f, 0.35f, 0.6f, 0.85f}))
            all.push_back(value - level);

    // The mean patch in each of three intervals of one column.
    const auto means_by = [&](int column, const std::vector<float>& cuts) {
        Eigen::Array<float, kPatchFeatures, 3> sums = Eigen::Array<float, kPatchFeatures, 3>::Zero();
        Eigen::Array3f counts = Eigen::Array3f::Constant(1e-3f);
        for (const Patch& patch : patches_) {
            const int group = (patch.values[column] > cuts[0]) + (patch.values[column] > cuts[1]);
            sums.col(group) += patch.values;
            ++counts[group];
        }
        sums.topRows<kLean>().rowwise() -= level * counts.transpose();
        return (sums.rowwise() / counts.transpose()).eval();
    };
    const auto by_calm = means_by(0, quantiles(0, {0.15f, 0.5f}));
    for (const auto mean : by_calm.colwise()) {
        all.insert(all.end(), mean.begin(), mean.begin() + kCurved);
        const auto shape = mean.segment<kMoments>(kShape);
        all.insert(all.end(), {std::hypot(mean[kLean], shape[kDiagonal]),
                               std::hypot(shape[kSkewAlong], shape[kSkewDown]), shape[kFineSkew],
                               shape[kCoarseSkew], shape[kHighlights]});
    }

    Matrix patches(patches_.size(), kPatchFeatures);
    for (int i = 0; i < patches.rows(); ++i) {
        patches.row(i) = patches_[i].values.transpose();
        patches.row(i).head<kLean>() = ((patches.row(i).head<kLean>().array() - level) / 2).cwiseMax(-3.f);
    }
    Eigen::ArrayXf brightness = patches.col(kBrightness).cwiseMax(-1.f).cwiseMin(2.f);
    const float mean = brightness.mean();
    patches.col(kBrightness) = 3 * (brightness - 0.4f);
    Eigen::ArrayXf sorted = brightness;
    float* const rank = sorted.data() + sorted.size() / 25;
    std::nth_element(sorted.data(), rank, sorted.data() + sorted.size());
    const float dark = std::min(*rank, mean), rise = mean - dark + 0.002f;
    // Photon noise is a straight line in this.
    brightness = (((brightness - dark).max(0.f) + 0.002f) / rise).log() / 2;
    patches.col(kBrightness + 1) = brightness;
    const auto by_brightness = means_by(kBrightness, {dark + rise / 2, mean + rise / 2});
    for (const auto group : by_brightness.colwise())
        all.insert(all.end(), group.begin() + 1, group.begin() + kBands - 2);
    all.insert(all.end(), {std::log(std::max(dark, 0.f) + 0.004f), std::log(std::max(mean, 0.f) + 0.004f),
                           std::log(rise)});
    for (int bin = 0; bin < kBins; ++bin)
        all.insert(all.end(), {float(small_[0][bin]) / (5 * count),
                               std::log(float(small_[1][bin] + 3) / float(small_[0][bin] + 3))});
    return {level, dark, mean, RowVector::Map(all.data(), all.size()), std::move(patches)};
}

}  // namespace sparsesr
