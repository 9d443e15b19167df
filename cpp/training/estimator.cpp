#include "training/estimator.h"

#include <optional>

#include "core/parallel.h"
#include "training/degrade.h"
#include "training/scenes.h"
#include "training/soap.h"

namespace sparsesr {
namespace {

constexpr int kPatchHidden = 48, kHidden = 128, kExamples = 128, kPasses = 16;
/// An example keeps no more patches than this, to bound the memory.
constexpr int kKeptPatches = 160;

/// Uneven noise is restored best when the model is told this much more than its root mean square.
constexpr float kCameraMargin = 1.3f, kPhotonMargin = 1.1f;

/// Compression finer than this is as good as none.
constexpr float kLeastJpeg = 2.2f / 255;

/// 1 for each answer that would do: clean, then each kind.
using Answers = NoiseEstimator::Odds;

Answers answer_for(Noise noise) {
    return RowVector::Unit(Answers::SizeAtCompileTime,
                           noise.sigma > 0 ? NoiseEstimator::index_of(noise.kind) : 0);
}

struct Example {
    NoiseStatistics::Summary summary;
    Answers answers;
    /// log σ over the level, for each kind that was added, however faint.
    std::array<std::optional<float>, kNoiseKinds> log_sigmas{};
    float dark_share = 1;
};

struct Picture {
    Plane plane;
    Noise noise, compression;
    Answers answers;
};

/// Fluorescence and night scenes are mostly dark; haze has little contrast.
void expose(const Plane& picture, bool is_dark, Random& random) {
    auto pixels = picture.pixels();
    if (random.chance(0.2f)) pixels = 1 - pixels;
    if (is_dark) {
        if (random.chance(0.5f)) pixels -= pixels.mean() * random.uniform(0.5f, 1.3f);
        pixels = (pixels.max(0.f) / std::max(pixels.maxCoeff(), 0.01f)).pow(random.log_uniform(1, 6));
    }
    const float contrast = random.chance(0.25f) ? random.log_uniform(0.12f, 1) : random.uniform(0.8f, 1.15f);
    pixels = contrast * pixels +
             (is_dark ? random.log_uniform(0.0003f, 0.02f) : random.uniform() * (1 - contrast));
}

Picture draw_picture(const Scenery& scenery, Random& random) {
    enum { clean, white, camera, jpeg, photon, white_in_jpeg };
    const int source = random.choose({0.3f, 0.17f, 0.21f, 0.19f, 0.07f, 0.09f});
    Plane picture = random_scene(scenery, source == camera || source == photon, random);
    expose(picture, random.chance(source == photon ? 0.7f : 0.15f), random);
    const auto compression_up_to = [&](float most) {
        return Noise{random.log_uniform(kLeastJpeg, most / 255), NoiseKind::jpeg};
    };
    if (source == clean || source == jpeg) {
        const Noise compression = source == jpeg ? compression_up_to(12) : Noise{};
        add_noise(picture, compression, random);
        return {std::move(picture), compression, compression, answer_for(compression)};
    }

    float hidden = hidden_noise(picture, source == white || source == photon);
    Noise noise{random.log_uniform(1.5f, source == white ? 70 : 35) / 255}, compression{0, NoiseKind::jpeg};
    if (source == camera)
        noise = {random.log_uniform(1.5f, random.chance(0.7f) ? 8.f : 16.f) / 255, NoiseKind::camera};
    if (source == photon)
        noise = add_photon_noise(picture, random.log_uniform(0.2f, 14) / 255, random);
    else if (const float sigma = add_noise(picture, noise, random); sigma > kLeastJpeg)
        compression.sigma = sigma;
    if (source == white_in_jpeg) {
        compression = compression_up_to(9);
        add_noise(picture, compression, random);
        hidden = std::max(hidden, faintest_beside_jpeg(noise.kind) * compression.sigma);
    }
    if (noise.sigma >= hidden) return {std::move(picture), noise, compression, answer_for(noise)};
    // Noise that a texture hides does little harm, and to call it noise would teach that texture is. Its σ
    // still counts, so that the texture is not added to the estimate.
    if (source != camera) return draw_picture(scenery, random);
    return {std::move(picture), noise, compression,
            answer_for(compression) + float(noise.sigma > 0.6f * hidden) * answer_for(noise)};
}

Example draw_example(const Scenery& scenery, Random& random) {
    for (;;) {
        auto [picture, noise, compression, answers] = draw_picture(scenery, random);
        auto pixels = picture.pixels();
        if (random.chance(0.1f)) pixels.topRows(random.below(picture.height() * 2 / 3)) = random.uniform();
        const bool is_deep = compression.sigma == 0 && random.chance(0.25f);
        if (!is_deep) quantise(picture);
        // Other types than uint8 have their range measured, and a few bright spots can make it far wider.
        float gain = 1, lowest = 0;
        if (is_deep || random.chance(0.2f)) {
            pixels -= lowest = pixels.minCoeff();
            gain = (random.chance(0.2f) ? random.log_uniform(0.1f, 1) : random.uniform(0.9f, 1.3f)) /
                   std::max(pixels.maxCoeff(), 0.01f);
            pixels *= gain;
        }

        NoiseStatistics statistics;
        for (const auto site : NoiseStatistics::sites(1, picture.rect()))
            statistics.add(picture.at(site.rect.y.begin, site.rect.x.begin), picture.stride());
        if (!statistics.is_enough()) continue;
        Example example{statistics.summary(), answers};
        NoiseStatistics::Summary& summary = example.summary;
        std::vector<int> kept = random.permutation(int(summary.patches.rows()));
        kept.resize(std::min<std::size_t>(kept.size(), kKeptPatches));
        summary.patches = summary.patches(kept, Eigen::seq(0, NoiseStatistics::kPatchFeatures - 1)).eval();
        if (noise.sigma == 0) return example;
        const auto deviation = [&, noise = noise](float brightness) {
            return gain * noise.sigma *
                   std::sqrt(std::max(noise.variance_share(brightness / gain + lowest), 1e-3f));
        };
        const float margin = noise.kind == NoiseKind::camera ? kCameraMargin
                             : noise.photon > 0              ? kPhotonMargin
                                                             : 1;
        example.log_sigmas[int(noise.kind)] = std::log(margin * deviation(summary.mean)) - summary.level;
        if (compression.sigma > 0)
            example.log_sigmas[int(NoiseKind::jpeg)] = std::log(gain * compression.sigma) - summary.level;
        example.dark_share = deviation(summary.dark) / deviation(summary.mean);
        return example;
    }
}

/// Of −log of the chance of a right answer, plus Huber's loss on the logarithms of σ and on the share in the
/// dark.
RowVector loss_gradient(const RowVector& output, const Example& example) {
    constexpr int kLabels = NoiseEstimator::kFirstSigma, kDark = NoiseEstimator::kDarkShare;
    RowVector gradient = RowVector::Zero(output.size());
    const Answers odds = NoiseEstimator::odds_in(output), right = odds * example.answers;
    gradient.head<kLabels>() = odds / odds.sum() - right / right.sum();
    const auto added = std::ranges::find_if(example.log_sigmas, [](auto sigma) { return sigma.has_value(); });
    if (added == example.log_sigmas.end()) return gradient;
    // Each kind learns σ from the others too, a little, in case the kind is mistaken.
    for (int kind = 0; kind < kNoiseKinds; ++kind) {
        const std::optional<float> own = example.log_sigmas[kind];
        const float error = output[kLabels + kind] - own.value_or(**added);
        // Texture looks like a camera's grain, so in doubt its σ had better be too low.
        const float lean = NoiseKind(kind) == NoiseKind::camera ? 0.4f : 0;
        const float weight = !own ? 0.02f : NoiseKind(kind) == NoiseKind::jpeg ? 0.7f : 2;
        gradient[kLabels + kind] = weight * std::clamp(10 * error, lean - 1, lean + 1);
    }
    gradient[kDark] = 2 * std::clamp(10 * (output[kDark] - example.dark_share), -1.f, 1.f);
    return gradient;
}

/// The gradient of the loss on some examples, for each layer.
std::vector<Matrix> gradients_of(const NoiseEstimator& estimator, const std::vector<const Example*>& batch) {
    std::vector<const NoiseStatistics::Summary*> summaries;
    for (const Example* example : batch) summaries.push_back(&example->summary);
    const NoiseEstimator::Activations values = estimator.activations(summaries);
    std::vector<Matrix> gradients(estimator.layers.size());
    // Takes the gradient at a layer's output, and returns that at its input.
    const auto flow_back = [&](int index, const Matrix& input, const Matrix& flow) {
        const Matrix& layer = estimator.layers[index];
        RowVector biases = RowVector::Zero(flow.cols());
        for (const auto row : flow.rowwise()) biases += row;
        gradients[index].resizeLike(layer);
        gradients[index] << inner_products(input, flow), biases;
        return index ? product(flow, Matrix(layer.topRows(layer.rows() - 1).transpose())) : Matrix();
    };
    const auto gate = [](Matrix& flow, const Matrix& output) {
        for (Eigen::Index i = 0; i < flow.size(); ++i)
            flow.data()[i] = output.data()[i] > 0 ? flow.data()[i] : 0;
    };

    Matrix flow(batch.size(), NoiseEstimator::kOutputs);
    for (int i = 0; i < flow.rows(); ++i) flow.row(i) = loss_gradient(values.images.back().row(i), *batch[i]);
    for (int index = int(values.images.size()) - 1; index--;) {
        flow = flow_back(NoiseEstimator::kPatchLayers + index, values.images[index], flow);
        if (index) gate(flow, values.images[index]);
    }
    Matrix spread(values.patches[0].rows(), kPatchHidden);
    for (int i = 0, first = 0; i < flow.rows(); first += int(summaries[i++]->patches.rows())) {
        const Eigen::Index count = summaries[i]->patches.rows();
        const RowVector share = flow.row(i).tail(kPatchHidden) / float(count);
        spread.middleRows(first, count).rowwise() = share;
    }
    for (int index = NoiseEstimator::kPatchLayers; index--;) {
        gate(spread, values.patches[index + 1]);
        spread = flow_back(index, values.patches[index], spread);
    }
    return gradients;
}

NoiseEstimator fit(std::vector<Example> examples, Random& random) {
    constexpr int kFeatures = NoiseStatistics::kFeatures, kGroups = 8;
    RowVector mean = RowVector::Zero(kFeatures), variance = mean;
    for (const Example& example : examples) mean += example.summary.features / float(examples.size());
    for (Example& example : examples)
        variance += (example.summary.features -= mean).cwiseAbs2() / float(examples.size());
    const RowVector gain = (variance.array() + 1e-3f).rsqrt();
    for (Example& example : examples) example.summary.features.array() *= gain.array();

    NoiseEstimator estimator;
    std::vector<Soap> preconditioners;
    std::vector<Matrix> momenta;
    for (const auto& [inputs, outputs] : {std::pair{NoiseStatistics::kPatchFeatures, kPatchHidden},
                                          {kPatchHidden, kPatchHidden},
                                          {kFeatures + kPatchHidden, kHidden},
                                          {kHidden, kHidden},
                                          {kHidden, NoiseEstimator::kOutputs}}) {
        Matrix& layer = estimator.layers.emplace_back(inputs + 1, outputs);
        for (float& weight : layer.reshaped()) weight = random.normal() / std::sqrt(float(inputs));
        preconditioners.emplace_back(inputs + 1, outputs);
        momenta.push_back(Matrix::Zero(inputs + 1, outputs));
    }
    const int steps = kPasses * ceil_div(int(examples.size()), kExamples);
    for (int step = 0; step < steps; ++step) {
        // Small groups keep the patches' activations in the cache.
        std::vector<std::vector<const Example*>> groups(kGroups);
        for (int i = 0; i < kExamples; ++i)
            groups[i % kGroups].push_back(&examples[random.below(examples.size())]);
        std::vector<std::vector<Matrix>> gradients(kGroups);
        parallel_for(kGroups,
                     [&](std::size_t group) { gradients[group] = gradients_of(estimator, groups[group]); });
        const float rate = 0.003f * schedule(step, steps);
        for (std::size_t index = 0; index < estimator.layers.size(); ++index) {
            for (int group = 1; group < kGroups; ++group) gradients[0][index] += gradients[group][index];
            momenta[index] =
                0.9f * momenta[index] + 0.1f * preconditioners[index].direction(gradients[0][index]);
            const float decay = index < NoiseEstimator::kPatchLayers ? 0.02f : 0.3f;
            estimator.layers[index] -= rate * (momenta[index] + decay * estimator.layers[index]);
        }
    }
    // The layer that reads the features takes over their standardising.
    Matrix& first = estimator.layers[NoiseEstimator::kPatchLayers];
    first.topRows(kFeatures).array().colwise() *= gain.transpose().array();
    first.row(first.rows() - 1) -= product(mean, first.topRows(kFeatures));
    return estimator;
}

}  // namespace

NoiseEstimator train_estimator(const Scenery& scenery, int samples, std::uint64_t seed) {
    std::vector<Example> examples(samples);
    parallel_for(samples, [&](std::size_t index) {
        Random random(seed, index + 1);
        examples[index] = draw_example(scenery, random);
    });
    Random random(seed);
    return fit(std::move(examples), random);
}

}  // namespace sparsesr
