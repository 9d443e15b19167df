#include "imaging/noise_statistics.h"

#include <array>

#include "imaging/dct.h"

namespace sparsesr {
namespace {

using Spectrum = Eigen::Array<float, 64, 1>;

/// Bands by u + v: 1–2, 3–4, 5–6, 7–8, 9–10 and the rest. A row averages its band.
const Eigen::Matrix<float, 6, 64, Eigen::RowMajor>& band_means() {
    static const auto means = [] {
        Eigen::Matrix<float, 6, 64, Eigen::RowMajor> rows =
            Eigen::Matrix<float, 6, 64, Eigen::RowMajor>::Zero();
        for (int i = 1; i < 64; ++i) rows(std::min((i / 8 + i % 8 - 1) / 2, 5), i) = 1;
        for (auto row : rows.rowwise()) row /= row.sum();
        return rows;
    }();
    return means;
}

}  // namespace

std::vector<NoiseStatistics::Site> NoiseStatistics::sites(int pages, int height, int width) {
    if (std::min(height, width) < kSide) return {};
    const long long rows = (height - kSide) / 8 + 1, columns = (width - kSide) / 8 + 1,
                    all = pages * rows * columns;
    const long long count = std::min<long long>(kMostPatches, all > 100 ? 100 + (all - 100) / 2 : all);
    std::vector<Site> chosen;
    for (long long i = 0; i < count; ++i) {
        // One from each equal run of places; the golden ratio keeps them from lining up.
        const long long first = all * i / count, run = all * (i + 1) / count - first;
        const long long place =
            first + (long long)(double(run) * double(std::uint32_t(i * 2654435769)) * 0x1p-32);
        const int y = int(place / columns % rows) * 8, x = int(place % columns) * 8;
        chosen.push_back({int(place / columns / rows), {{y, y + kSide}, {x, x + kSide}}});
    }
    return chosen;
}

void NoiseStatistics::add(const float* corner, std::ptrdiff_t stride) {
    Patch patch{Eigen::Array<float, 16, 1>::Ones()};
    std::array<Block8, 2> spectra;
    for (const int on_grid : {0, 1}) {
        const float* first = on_grid ? corner : corner + 4 * stride + 4;
        spectra[on_grid] = transform(block_at(first, stride).array() - *first, dct_basis());
        const Spectrum energy = Spectrum::Map(spectra[on_grid].data()).square();
        for (int band = 0; band < kBands; ++band)
            patch.values[on_grid * kBands + band] =
                (band_means().row(band).transpose().array() * energy).sum();
    }
    if (!std::isfinite(patch.values.sum())) return;
    if (patch.values.head<kBands>().sum() < 1e-13f) {
        ++flat_;
        return;
    }
    patch.values = (patch.values + 1e-10f).log() / 2;
    patch.values[kBrightness] = corner[4 * stride + 4] + spectra[0](0, 0) / 8;
    patches_.push_back(patch);
    const Eigen::Array<float, 1, kBins> sizes =
        Eigen::Array<float, 1, kBins>{0.6f, 1.3f, 2.5f, 4.5f, 8, 15} / 255;
    for (const int on_grid : {0, 1})
        for (const int index : {1, 2, 8, 9, 16})
            small_.row(on_grid) += (sizes > std::abs(spectra[on_grid].data()[index])).cast<float>();
}

/// From a histogram, because sorting would cost more than all the rest.
std::vector<float> NoiseStatistics::quantiles(int column, std::initializer_list<float> shares) const {
    constexpr int kCells = 160;
    const float lowest = column == kBrightness ? -0.5f : -12,
                cell = column == kBrightness ? 2.f / kCells : 0.08f;
    std::array<int, kCells> counts{};
    for (const Patch& patch : patches_)
        ++counts[int(std::clamp((patch.values[column] - lowest) * (1 / cell), 0.f, kCells - 1.f))];
    std::vector<float> found;
    int index = 0, below = 0;
    for (const float share : shares) {
        const float rank = share * float(patches_.size());
        while (float(below + counts[index]) <= rank) below += counts[index++];
        found.push_back(lowest + cell * (float(index) + (rank - float(below)) / float(counts[index])));
    }
    return found;
}

float NoiseStatistics::level() const { return quantiles(3, {0.3f})[0]; }

float NoiseStatistics::mean_brightness() const {
    float total = 0;
    for (const Patch& patch : patches_) total += patch.values[kBrightness];
    return total / float(patches_.size());
}

RowVector NoiseStatistics::features() const {
    const float reference = level(), count = float(patches_.size());
    std::vector<float> all{reference, std::log(count), float(flat_) / (float(flat_) + count)};
    for (int column = 0; column < 2 * kBands; ++column)
        for (const float value : quantiles(column, {0.04f, 0.15f, 0.35f, 0.6f, 0.85f}))
            all.push_back(value - reference);

    // Mean amplitudes of the patches in each interval of one column.
    const auto add_means = [&](int column, const std::vector<float>& cuts, int first, int last) {
        Eigen::Array<float, 16, 3> sums = Eigen::Array<float, 16, 3>::Zero();
        Eigen::Array3f counts = Eigen::Array3f::Constant(1e-3f);
        for (const Patch& patch : patches_) {
            const int group = (patch.values[column] > cuts[0]) + (patch.values[column] > cuts[1]);
            sums.col(group) += patch.values - reference;
            ++counts[group];
        }
        for (int group = 0; group < 3; ++group)
            for (int band = first; band < last; ++band) all.push_back(sums(band, group) / counts[group]);
    };
    add_means(0, quantiles(0, {0.15f, 0.5f}), 0, 2 * kBands);
    const std::vector<float> brightness = quantiles(kBrightness, {0.25f, 0.75f});
    const auto height = [](float value) { return std::log(std::clamp(value, 0.f, 1.f) + 0.01f); };
    add_means(kBrightness, brightness, 1, kBands - 1);
    all.insert(all.end(), {height(brightness[0]), height(brightness[1]), height(mean_brightness())});
    for (int bin = 0; bin < kBins; ++bin)
        all.insert(all.end(),
                   {small_(0, bin) / (5 * count), std::log((small_(1, bin) + 3) / (small_(0, bin) + 3))});
    return RowVector::Map(all.data(), all.size());
}

std::vector<Matrix> NoiseEstimator::activations(Matrix features) const {
    std::vector<Matrix> values{std::move(features)};
    for (const Matrix& layer : layers) {
        Matrix next =
            product(values.back(), layer.topRows(layer.rows() - 1)).rowwise() + layer.row(layer.rows() - 1);
        if (&layer != &layers.back()) next = next.cwiseMax(0.f);
        values.push_back(std::move(next));
    }
    return values;
}

Noise NoiseEstimator::operator()(const NoiseStatistics& statistics) const {
    if (!statistics.is_enough()) return {};
    const RowVector output = activations(statistics.features()).back();
    const auto logits = output.head<1 + kNoiseKinds>().array();
    const Eigen::Array<float, 1, 1 + kNoiseKinds> odds = (logits - logits.maxCoeff()).exp();
    int kind = 0;
    odds.tail<kNoiseKinds>().maxCoeff(&kind);
    // Smoothing a clean image does more harm than leaving faint noise, so doubt lowers σ, down to 0.
    const float trust = std::clamp((0.45f - odds[0] / odds.sum()) / 0.3f, 0.f, 1.f);
    const float sigma = trust * std::exp(std::min(statistics.level() + output[1 + kNoiseKinds + kind], 1.f));
    if (!(trust > 0.2f && sigma > 0)) return {};
    const float photon = std::min(output[kOutputs - 1], 0.97f), mean = statistics.mean_brightness();
    const bool is_photon = photon > 0.2f && mean > 0.3f * sigma && NoiseKind(kind) != NoiseKind::jpeg;
    return is_photon ? Noise{sigma, NoiseKind(kind), photon, mean} : Noise{sigma, NoiseKind(kind)};
}

}  // namespace sparsesr
