#include "training/estimator.h"

#include "core/parallel.h"
#include "training/degrade.h"
#include "training/scenes.h"
#include "training/soap.h"

namespace sparsesr {
namespace {

constexpr int kHidden = 96, kExamples = 128, kPasses = 25;

Noise draw_noise(Random& random) {
    switch (random.choose({0.4f, 0.2f, 0.27f, 0.13f})) {
        case 1:
            return {random.log_uniform(1.5f, 70) / 255, NoiseKind::white};
        case 2:
            return {random.log_uniform(1.2f, random.chance(0.5f) ? 10.f : 24.f) / 255, NoiseKind::camera};
        case 3:
            return {random.uniform(2.2f, 12) / 255, NoiseKind::jpeg};
        default:
            return {};
    }
}

struct Example {
    RowVector features;
    /// 0 for clean, else 1 + the kind.
    int label = 0;
    float relative_log_sigma = 0, photon = 0;
};

Example draw_example(const std::vector<Plane>& images, Random& random) {
    for (Noise noise = draw_noise(random);; noise = draw_noise(random)) {
        Plane picture = random_scene(images, noise.kind == NoiseKind::camera ? 0.5f : 0.2f, random);
        auto pixels = picture.pixels();
        if (random.chance(0.2f)) pixels = 1 - pixels;
        // Fluorescence and night scenes are mostly dark; chroma and haze have little contrast.
        const bool is_dark = random.chance(0.22f);
        if (is_dark)
            pixels = (pixels.max(0.f) / std::max(pixels.maxCoeff(), 0.01f)).pow(random.log_uniform(1.5f, 9));
        const float contrast =
            random.chance(0.25f) ? random.log_uniform(0.12f, 1) : random.uniform(0.8f, 1.15f);
        pixels =
            contrast * pixels + (is_dark ? random.uniform(0, 0.015f) : random.uniform() * (1 - contrast));
        const float photon = add_noise(picture, noise, random);
        if (random.chance(0.1f)) pixels.topRows(random.below(picture.height() * 2 / 3)) = random.uniform();
        const bool is_deep = noise.kind != NoiseKind::jpeg && random.chance(0.25f);
        if (!is_deep) quantise(picture);
        // Other types than uint8 have their range measured, and a few bright spots can make it far wider.
        float gain = 1;
        if (is_deep || random.chance(0.2f)) {
            pixels -= pixels.minCoeff();
            gain = (random.chance(0.2f) ? random.log_uniform(0.1f, 1) : random.uniform(0.9f, 1.3f)) /
                   std::max(pixels.maxCoeff(), 0.01f);
            pixels *= gain;
        }

        NoiseStatistics statistics;
        for (const auto site : NoiseStatistics::sites(1, picture.height(), picture.width()))
            statistics.add(picture.at(site.rect.y.begin, site.rect.x.begin), picture.stride());
        if (!statistics.is_enough()) continue;
        if (noise.sigma == 0) return {statistics.features()};
        return {statistics.features(), 1 + int(noise.kind), std::log(gain * noise.sigma) - statistics.level(),
                photon};
    }
}

/// Of cross-entropy on the kind, plus Huber's loss on the logarithm of σ and on the share of photon noise.
RowVector loss_gradient(const RowVector& output, const Example& example) {
    RowVector gradient = RowVector::Zero(output.size());
    const auto logits = output.head<1 + kNoiseKinds>().array();
    gradient.head<1 + kNoiseKinds>() = (logits - logits.maxCoeff()).exp();
    gradient /= gradient.sum();
    gradient[example.label] -= 1;
    // Each kind learns σ from the others too, a little, in case the kind is mistaken.
    for (int label = 1; example.label && label <= kNoiseKinds; ++label) {
        const float error = output[kNoiseKinds + label] - example.relative_log_sigma;
        gradient[kNoiseKinds + label] =
            (label == example.label ? 2 : 0.02f) * std::clamp(10 * error, -1.f, 1.f);
    }
    constexpr int kPhoton = NoiseEstimator::kOutputs - 1;
    if (example.label) gradient[kPhoton] = 2 * std::clamp(5 * (output[kPhoton] - example.photon), -1.f, 1.f);
    return gradient;
}

NoiseEstimator fit(const std::vector<Example>& examples, Random& random) {
    constexpr int kInputs = NoiseStatistics::kFeatures;
    Matrix features(examples.size(), kInputs);
    for (int i = 0; i < features.rows(); ++i) features.row(i) = examples[i].features;
    const RowVector mean = features.colwise().mean();
    features.rowwise() -= mean;
    const RowVector gain = (features.cwiseAbs2().colwise().mean().array() + 1e-3f).rsqrt();
    features.array().rowwise() *= gain.array();

    NoiseEstimator estimator;
    std::vector<Soap> preconditioners;
    std::vector<Matrix> momenta;
    for (const auto& [inputs, outputs] :
         {std::pair{kInputs, kHidden}, {kHidden, kHidden}, {kHidden, NoiseEstimator::kOutputs}}) {
        Matrix& layer = estimator.layers.emplace_back(inputs + 1, outputs);
        for (float& weight : layer.reshaped()) weight = random.normal() / std::sqrt(float(inputs));
        preconditioners.emplace_back(inputs + 1, outputs);
        momenta.push_back(Matrix::Zero(inputs + 1, outputs));
    }
    const int steps = kPasses * ceil_div(int(examples.size()), kExamples);
    for (int step = 0; step < steps; ++step) {
        cancellation_point();
        std::vector<int> chosen(kExamples);
        Matrix batch(kExamples, kInputs);
        for (int i = 0; i < kExamples; ++i)
            batch.row(i) = features.row(chosen[i] = random.below(examples.size()));
        const std::vector<Matrix> values = estimator.activations(std::move(batch));
        Matrix flow(kExamples, NoiseEstimator::kOutputs);
        for (int i = 0; i < kExamples; ++i)
            flow.row(i) = loss_gradient(values.back().row(i), examples[chosen[i]]);
        const float rate = 0.003f * schedule(step, steps);
        for (int index = int(estimator.layers.size()); index--;) {
            Matrix& layer = estimator.layers[index];
            Matrix gradient(layer.rows(), layer.cols());
            gradient << inner_products(values[index], flow), flow.colwise().sum();
            if (index)
                flow = (values[index].array() > 0)
                           .select(product(flow, Matrix(layer.topRows(layer.rows() - 1).transpose())), 0.f);
            momenta[index] = 0.9f * momenta[index] + 0.1f * preconditioners[index].direction(gradient);
            layer -= rate * (momenta[index] + 0.4f * layer);
        }
    }
    // The first layer takes over the standardising.
    Matrix& first = estimator.layers[0];
    first.topRows(kInputs).array().colwise() *= gain.transpose().array();
    first.row(kInputs) -= product(mean, first.topRows(kInputs));
    return estimator;
}

}  // namespace

NoiseEstimator train_estimator(const std::vector<Plane>& images, int samples, std::uint64_t seed) {
    std::vector<Example> examples(samples);
    parallel_for(samples, [&](std::size_t index) {
        Random random(seed, index + 1);
        examples[index] = draw_example(images, random);
    });
    Random random(seed);
    return fit(examples, random);
}

}  // namespace sparsesr
