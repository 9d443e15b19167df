#include "imaging/noise_estimator.h"

namespace sparsesr {
namespace {

std::vector<Matrix> through(Matrix input, std::span<const Matrix> layers, bool ends_linear) {
    std::vector<Matrix> values{std::move(input)};
    for (const Matrix& layer : layers) {
        Matrix next = product(values.back(), layer.topRows(layer.rows() - 1));
        const float floor = ends_linear && &layer == &layers.back() ? -1e30f : 0;
        for (auto row : next.rowwise()) row = (row + layer.row(layer.rows() - 1)).cwiseMax(floor);
        values.push_back(std::move(next));
    }
    return values;
}

/// What to multiply σ by, given the logarithm of its odds. Smoothing a clean image does more harm than
/// leaving faint noise, and a camera's grain is the kind that looks most like texture.
float trust(NoiseKind kind, float evidence, bool expects_noise) {
    struct Ramp {
        float doubtful, certain, most = 1;
    };
    constexpr Ramp kToEnlarge[kNoiseKinds] = {{1.5f, 3}, {2, 4.5f}, {1, 2.4f}};
    // A camera's σ is learned too low, for fear of texture, so certainty raises it.
    constexpr Ramp kToDenoise[kNoiseKinds] = {{1, 2.4f}, {1, 3, 1.1f}, {1, 2.4f}};
    constexpr float kLeast = 0.3f;
    const auto [doubtful, certain, most] = (expects_noise ? kToDenoise : kToEnlarge)[int(kind)];
    const float share = (evidence - doubtful) / (certain - doubtful);
    return share > kLeast ? std::min(share, most) : 0;
}

}  // namespace

NoiseEstimator::Activations NoiseEstimator::activations(
    std::span<const NoiseStatistics::Summary* const> images) const {
    Eigen::Index count = 0;
    for (const auto* image : images) count += image->patches.rows();
    Matrix stacked(count, NoiseStatistics::kPatchFeatures);
    count = 0;
    for (const auto* image : images) {
        stacked.middleRows(count, image->patches.rows()) = image->patches;
        count += image->patches.rows();
    }
    Activations values{through(std::move(stacked), std::span(layers).first(kPatchLayers), false), {}};
    const Matrix& said = values.patches.back();
    Matrix features(images.size(), NoiseStatistics::kFeatures + said.cols());
    count = 0;
    for (std::size_t i = 0; i < images.size(); ++i) {
        RowVector total = RowVector::Zero(said.cols());
        for (Eigen::Index patch = 0; patch < images[i]->patches.rows(); ++patch) total += said.row(count++);
        features.row(i) << images[i]->features, total / float(images[i]->patches.rows());
    }
    values.images = through(std::move(features), std::span(layers).subspan(kPatchLayers), true);
    return values;
}

NoiseEstimator::Odds NoiseEstimator::odds_in(const RowVector& output) {
    const auto logits = output.head<kFirstSigma>().array();
    return (logits - logits.maxCoeff()).max(-50.f).exp();
}

Noise NoiseEstimator::operator()(const NoiseStatistics& statistics, bool expects_noise) const {
    if (!statistics.is_enough()) return {};
    const NoiseStatistics::Summary summary = statistics.summary();
    const RowVector output = activations(std::array{&summary}).images.back();
    const Odds odds = odds_in(output);
    const auto odds_of = [&](NoiseKind kind) { return odds[index_of(kind)]; };
    const auto measured = [&](NoiseKind kind, float ratio) {
        const float sigma = std::exp(std::min(summary.level + output[kFirstSigma + int(kind)], 1.f));
        return Noise{trust(kind, std::log(ratio), expects_noise) * sigma, kind};
    };
    const float clean = odds[0], white = odds_of(NoiseKind::white), camera = odds_of(NoiseKind::camera),
                jpeg = odds_of(NoiseKind::jpeg);
    // Compressed texture looks like compressed noise, so noise must stand out against mere compression too.
    const float jpeg_weight = expects_noise ? 0.1f : 1;
    const Noise noise = measured(camera > white ? NoiseKind::camera : NoiseKind::white,
                                 (white + camera) / (clean + jpeg_weight * jpeg));
    const Noise compression = measured(NoiseKind::jpeg, jpeg / clean);
    if (!(noise.sigma > faintest_beside_jpeg(noise.kind) * compression.sigma))
        return compression.sigma > 0 ? compression : Noise{};
    const float dark_share = std::max(output[kDarkShare], 0.1f), rise = summary.mean - summary.dark;
    if (noise.kind != NoiseKind::white || dark_share > 0.85f ||
        !(rise > 0.1f * noise.sigma && summary.mean > 0))
        return noise;
    return {noise.sigma, noise.kind, (1 - dark_share * dark_share) * summary.mean / rise, summary.mean};
}

}  // namespace sparsesr
