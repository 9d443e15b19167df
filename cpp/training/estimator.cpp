#include "training/estimator.h"

#include "core/parallel.h"
#include "imaging/resample.h"
#include "training/degrade.h"
#include "training/soap.h"

namespace sparsesr {
namespace {

constexpr int kHidden = 96, kBatch = 128, kPasses = 40;

/// Noise summed over octaves, each stronger than the last, as heights are.
Plane terrain(int side, Random& random) {
    const Rect whole = Rect::of_size(side, side);
    Plane heights = Plane::zeros(whole);
    const float growth = random.uniform(0.6f, 1.8f), ridges = random.uniform(0, 1.5f);
    for (int cell = 1; cell < side; cell *= 2) {
        const Rect coarse = Rect::of_size(side / cell + 1, side / cell + 1);
        const Plane octave = Resize{coarse, whole, {Kernel::lanczos}}(white_noise(coarse, random), whole);
        heights.pixels() += std::pow(float(cell), growth) *
                            (octave.pixels() - (cell > 2 ? ridges : 0) * octave.pixels().abs());
    }
    heights.pixels() -= heights.pixels().minCoeff();
    heights.pixels() /= heights.pixels().maxCoeff();
    return heights;
}

Plane clean_picture(const std::vector<Plane>& images, float softness, Random& random) {
    const int side = int(random.chance(0.1f) ? random.uniform(24, 80) : random.log_uniform(80, 330));
    if (random.chance(0.07f)) return terrain(side, random);
    const Plane& image = images[random.below(images.size())];
    const float room = float(std::min(image.height(), image.width())) / float(side);
    if (random.chance(softness)) return random_square(image, side, random.uniform(1.1f, 2.5f), random);
    if (random.chance(0.3f) || room < 1.3f) return random_square(image, side, 1, random);
    const Plane large =
        random_square(image, int(float(side) * random.uniform(1.2f, std::min(room, 4.f))), 1, random);
    const Kernel blurs[] = {
        {Kernel::bicubic}, {Kernel::bicubic}, {Kernel::lanczos}, {Kernel::area}, {Kernel::gaussian, 1}};
    return Resize{large.rect(), Rect::of_size(side, side), blurs[random.below(5)]}.whole()(large);
}

Noise draw_noise(Random& random) {
    switch (random.choose({0.36f, 0.22f, 0.25f, 0.17f})) {
        case 1:
            return {random.log_uniform(1.5f, 70) / 255, NoiseKind::white};
        case 2:
            return {random.log_uniform(1.2f, 28) / 255, NoiseKind::camera};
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
    float relative_log_sigma = 0;
};

Example draw_example(const std::vector<Plane>& images, Random& random) {
    for (Noise noise = draw_noise(random);; noise = draw_noise(random)) {
        Plane picture = clean_picture(images, noise.kind == NoiseKind::camera ? 0.5f : 0.2f, random);
        auto pixels = picture.pixels();
        if (random.chance(0.2f)) pixels = 1 - pixels;
        // Fluorescence and night scenes are mostly dark; chroma and haze have little contrast.
        if (random.chance(0.15f)) pixels = pixels.max(0.f).pow(random.uniform(1.5f, 4));
        const float contrast =
            random.chance(0.25f) ? random.log_uniform(0.12f, 1) : random.uniform(0.8f, 1.15f);
        pixels = contrast * pixels + random.uniform() * (1 - contrast);
        add_noise(picture, noise, random);
        if (random.chance(0.1f)) pixels.topRows(random.below(picture.height() * 2 / 3)) = random.uniform();
        const bool is_deep = noise.kind != NoiseKind::jpeg && random.chance(0.25f);
        if (!is_deep) quantise(picture);
        // A measured range is seldom that of the file's type; a few bright spots can make it far wider.
        const float gain = is_deep               ? random.log_uniform(0.08f, 2)
                           : random.chance(0.2f) ? random.log_uniform(0.9f, 3)
                                                 : 1;
        pixels *= gain;

        NoiseStatistics statistics;
        for (const auto site : NoiseStatistics::sites(1, picture.height(), picture.width()))
            statistics.add(picture.at(site.rect.y.begin, site.rect.x.begin), picture.stride());
        if (!statistics.is_enough()) continue;
        if (noise.sigma == 0) return {statistics.features()};
        return {statistics.features(), 1 + int(noise.kind),
                std::log(gain * noise.sigma) - statistics.level()};
    }
}

/// Of cross-entropy on the kind, plus Huber's loss on the logarithm of σ.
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
    const int steps = kPasses * ceil_div(int(examples.size()), kBatch);
    for (int step = 0; step < steps; ++step) {
        cancellation_point();
        std::vector<int> chosen(kBatch);
        Matrix batch(kBatch, kInputs);
        for (int i = 0; i < kBatch; ++i)
            batch.row(i) = features.row(chosen[i] = random.below(examples.size()));
        const std::vector<Matrix> values = estimator.activations(std::move(batch));
        Matrix flow(kBatch, NoiseEstimator::kOutputs);
        for (int i = 0; i < kBatch; ++i)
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
