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

Noise NoiseEstimator::operator()(const NoiseStatistics& statistics, bool expects_noise) const {
    if (!statistics.is_enough()) return {};
    const NoiseStatistics::Summary summary = statistics.summary();
    const RowVector output = activations(std::array{&summary}).images.back();
    const auto logits = output.head<kFirstSigma>().array();
    const Eigen::Array<float, 1, kFirstSigma> odds = (logits - logits.maxCoeff()).exp();
    int kind = 0;
    // Compressed texture looks like a camera's grain, and to take it for JPEG alone does far less harm.
    const float jpeg_weight = expects_noise ? 1 : 10;
    (odds.tail<kNoiseKinds>() * Eigen::Array<float, 1, kNoiseKinds>{1, 1, jpeg_weight}).maxCoeff(&kind);
    // Smoothing a clean image does more harm than leaving faint noise, so doubt lowers σ, down to 0.
    const float evidence = std::log(odds.tail<kNoiseKinds>().sum() / odds[0]);
    const float certain = NoiseKind(kind) != NoiseKind::camera ? 2.4f : expects_noise ? 3 : 5;
    const float trust = std::min((evidence - 1) / (certain - 1), 1.f);
    const float sigma = trust * std::exp(std::min(summary.level + output[kFirstSigma + kind], 1.f));
    if (!(trust > 0.3f && sigma > 0)) return {};
    const float dark_share = std::max(output[kDarkShare], 0.1f), rise = summary.mean - summary.dark;
    if (NoiseKind(kind) != NoiseKind::white || dark_share > 0.85f ||
        !(rise > 0.1f * sigma && summary.mean > 0))
        return {sigma, NoiseKind(kind)};
    return {sigma, NoiseKind::white, (1 - dark_share * dark_share) * summary.mean / rise, summary.mean};
}

}  // namespace sparsesr
