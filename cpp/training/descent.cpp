#include "training/descent.h"

#include <numeric>

#include "core/parallel.h"
#include "training/degrade.h"

namespace sparsesr {
namespace {

constexpr float kMomentum = 0.9f;
/// Input pixels around a crop, so that its blur sees real neighbours.
constexpr int kMargin = 3;

RowVector initial_weights(const CoderShape& shape, std::uint64_t seed) {
    Random random(seed);
    RowVector weights = RowVector::Zero(shape.size());
    const auto fill = [&](int first, int last, float deviation) {
        for (int i = first; i < last; ++i) weights[i] = deviation * random.normal();
    };
    const float analysis = 1 / std::sqrt(9.f * float(shape.features));
    fill(0, shape.analysis(0), 0.35f);
    fill(shape.analysis(0), shape.analysis(1), analysis);
    fill(shape.analysis(1), shape.synthesis(1), 0.4f * analysis);
    fill(shape.synthesis(1), shape.thresholds(0), 0.5f / std::sqrt(9.f * float(shape.codes)));
    return weights;
}

/// How unlike the best weights for two noises are.
float distance(Noise a, Noise b) {
    const auto strength = [](Noise noise) { return std::log1p(noise.sigma * 255 / 4); };
    const float along = strength(a) - strength(b);
    const float across = a.kind == b.kind ? 0 : strength(a) * strength(b);
    const float gap = (a.sigma == 0) == (b.sigma == 0) ? 0 : 3;
    return 0.3f * along * along + 0.2f * across + gap;
}

float roughness(const Plane& crop) {
    const Rect inner = Rect::of_size(crop.height() - 1, crop.width() - 1);
    return (crop.pixels(inner.moved(1, 1)) - crop.pixels(inner)).square().sum();
}

}  // namespace

std::vector<Descent::Part> Descent::parts_of(const CoderShape& shape) {
    std::vector<Part> parts;
    const auto as_stored = [&](int first, int rows, int columns) {
        Part& part = parts.emplace_back(Part{rows, std::vector<int>(std::size_t(rows) * columns)});
        std::iota(part.order.begin(), part.order.end(), first);
    };
    const auto by_input = [&](int first, int outputs) {
        Part& part = parts.emplace_back(Part{shape.codes, {}});
        for (int k = 0; k < shape.codes; ++k)
            for (int i = 0; i < outputs * 9; ++i)
                part.order.push_back(first + (i / 9 * shape.codes + k) * 9 + i % 9);
    };
    as_stored(0, shape.features, 8);
    for (int step = 0; step < shape.steps; ++step) {
        as_stored(shape.analysis(step), shape.codes, shape.features * 9);
        if (step) by_input(shape.synthesis(step), shape.features);
    }
    as_stored(shape.thresholds(0), shape.steps, shape.codes);
    by_input(shape.high(), shape.outputs());
    return parts;
}

Descent::Descent(std::vector<CoderShape> shapes, NoiseLevels levels, std::vector<Matrix> sets,
                 DescentSettings settings)
    : levels_(std::move(levels)), settings_(std::move(settings)) {
    const Rect padded = Rect::of_size(settings_.side + 2 * kMargin, settings_.side + 2 * kMargin);
    const Rect low = Rect::of_size(settings_.side, settings_.side);
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        Scale scale{shapes[i], std::move(sets[i]), {}, parts_of(shapes[i]), {}, {}, {}};
        if (!scale.sets.size())
            scale.sets = initial_weights(scale.shape, settings_.seed).replicate(levels_.sets().size(), 1);
        scale.momentum = Matrix::Zero(scale.sets.rows(), scale.sets.cols());
        for (auto& preconditioners : scale.preconditioners)
            for (const Part& part : scale.parts)
                preconditioners.emplace_back(part.rows, int(part.order.size()) / part.rows);
        const Rect high = padded.times(scale.shape.scale);
        for (const Kernel blur : settings_.blurs)
            scale.cameras.push_back(Resize{high, padded, scale.shape.scale > 1 ? blur : Kernel{}}.between(
                high, padded.grown(-kMargin)));
        scale.enlarge = Resize{low, low.times(scale.shape.scale), {}}.whole();
        scales_.push_back(std::move(scale));
    }
}

Descent::Task Descent::draw_task(Random& random) const {
    std::vector<float> kinds = settings_.noise_mix, scales;
    for (int kind = 0; kind < kNoiseKinds; ++kind)
        if (levels_.sigmas[kind].empty()) kinds[kind + 1] = 0;
    if (scales_.size() == 1 && scales_[0].shape.scale == 1) kinds[0] = 0;
    const int kind = random.choose(kinds) - 1;
    // Users ask most for ×2 and for denoising; the larger scales mostly follow by kinship.
    for (const Scale& scale : scales_) {
        const int factor = scale.shape.scale;
        scales.push_back(factor == 2 ? 1 : factor == 1 ? (kind < 0 ? 0 : 0.8f) : (kind < 0 ? 0.4f : 0.2f));
    }
    Task task{random.choose(scales), {}};
    if (kind >= 0) {
        const float top = levels_.sigmas[kind].back();
        task.noise = {top * std::pow(random.uniform(0.1f, 1.03f), 1.7f), NoiseKind(kind)};
    }
    return task;
}

void Descent::draw_crop(const Task& task, Random& random, int lane, Backward& backward) const {
    const Scale& scale = scales_[task.scale];
    const int factor = scale.shape.scale, side = (settings_.side + 2 * kMargin) * factor;
    const bool is_camera = task.noise.kind == NoiseKind::camera;
    const bool is_drawn = !drawings_.empty() && random.chance(settings_.drawings);
    const bool is_soft = factor > 1 && random.chance(settings_.soft);
    float zoom = 1;
    if (is_soft)
        zoom = random.log_uniform(1.2f, 5);
    else if (random.chance(is_camera ? 0.7f : 0.2f))
        zoom = random.uniform(1, is_camera ? 2.5f : 1.6f);
    const std::vector<Plane>& images = is_drawn ? drawings_ : images_;
    const auto draw = [&] { return random_square(images[random.below(images.size())], side, zoom, random); };
    Plane high = draw();
    // Flat crops teach little, unless there is noise to take out of them.
    if (random.chance(task.noise.sigma > 0 ? 0.4f : 0.8f))
        if (Plane other = draw(); roughness(other) > roughness(high)) high = std::move(other);
    // On pure white or black, a kernel's ringing is clipped away.
    const float contrast = is_drawn && random.chance(0.6f) ? 1 : random.uniform(0.75f, 1);
    high.pixels() = contrast * high.pixels() + random.uniform(0, 1 - contrast);

    // Stripes near the input's limit may be aliases of finer ones. Photographs have too few to teach that.
    const bool is_woven = factor > 1 && random.chance(settings_.stripes);
    if (is_woven) weave(high, random.uniform(0.3f, 0.75f) / float(factor), random);
    // Those, and clean crops that are unlike a sharp photograph, go wrong most behind the rarer, sharper
    // kernels.
    const bool is_risky = is_woven || ((is_drawn || is_soft) && task.noise.sigma == 0);
    const int camera = is_risky ? random.below(scale.cameras.size()) : random.choose(settings_.blur_mix);
    Plane low = scale.cameras[camera](high);
    Noise noise = task.noise;
    // A camera's σ differs from place to place, and the model is told one value for the image.
    if (noise.kind != NoiseKind::white)
        noise.sigma *= is_camera ? random.log_uniform(0.6f, 1.4f) : random.uniform(0.9f, 1.1f);
    add_noise(low, noise, random);
    quantise(low);
    low.move_to_origin();
    Plane detail = scale.enlarge(low);
    detail.pixels() = high.pixels(high.rect().grown(-kMargin * factor)) - detail.pixels();
    backward.set_crop(lane, low, detail);
}

void Descent::move_sets(const Task& task, const RowVector& direction, int step) {
    const float progress = float(step) / float(settings_.steps);
    const float separation = (1 + 3 * progress * progress) * (1 / std::max(settings_.sharing, 1e-3f) - 1);
    const float rate = settings_.rate * schedule(step, settings_.steps);
    const float decay = std::min(settings_.decay / (settings_.rate * float(settings_.steps)), 0.2f);
    const NoiseLevels::Blend blend = levels_.blend(task.noise);
    const std::vector<Noise> noises = levels_.sets();
    const int own_factor = scales_[task.scale].shape.scale;
    for (Scale& scale : scales_) {
        const CoderShape& shape = scale.shape;
        const float apart = shape.scale == own_factor ? 0 : shape.scale == 1 || own_factor == 1 ? 0.2f : 0.1f;
        const int shared = shape.scale == own_factor ? shape.size() : shape.high();
        scale.momentum *= kMomentum;
        for (int set = 0; set < int(noises.size()); ++set) {
            const auto kinship = [&](int other) {
                return std::exp(-separation * (apart + distance(noises[set], noises[other])));
            };
            const float share = (1 - blend.share) * kinship(blend.lower) + blend.share * kinship(blend.upper);
            scale.momentum.row(set).head(shared) +=
                (1 - kMomentum) * share * (direction.head(shared) + decay * scale.sets.row(set).head(shared));
        }
        scale.sets -= rate * scale.momentum;
        auto thresholds = scale.sets.middleCols(shape.thresholds(0), shape.steps * shape.codes);
        thresholds = thresholds.cwiseMax(0.f);
    }
}

float Descent::take_step(int step) {
    Random random(settings_.seed, step);
    const Task task = draw_task(random);
    Scale& scale = scales_[task.scale];
    const Coder coder(scale.shape, levels_.blend(task.noise).of(scale.sets), task.noise.sigma);

    const int groups = ceil_div(settings_.crops, kLanes);
    const std::uint64_t seed = random.bits();
    Matrix gradients(groups, scale.shape.size());
    Eigen::VectorXf losses(groups);
    parallel_for(groups, [&](std::size_t group) {
        Random own(seed, group);
        Backward backward(scale.shape, settings_.side, settings_.caution);
        for (int lane = 0; lane < kLanes; ++lane) draw_crop(task, own, lane, backward);
        losses[group] = backward.run(coder, gradients.row(group).data());
    });
    const RowVector gradient = gradients.colwise().mean();

    RowVector direction(gradient.size());
    parallel_for(scale.parts.size(), [&](std::size_t index) {
        const Part& part = scale.parts[index];
        Matrix values(part.rows, int(part.order.size()) / part.rows);
        for (std::size_t i = 0; i < part.order.size(); ++i) values.data()[i] = gradient[part.order[i]];
        values = scale.preconditioners[task.noise.sigma > 0][index].direction(values);
        for (std::size_t i = 0; i < part.order.size(); ++i) direction[part.order[i]] = values.data()[i];
    });
    move_sets(task, direction, step);
    return losses.mean();
}

float Descent::run(int first, int last) {
    float total = 0;
    for (int step = first; step < last; ++step) total += take_step(step);
    return total / float(last - first);
}

void Descent::visit_state(const StateVisitor& visit) {
    for (Scale& scale : scales_) {
        visit(scale.sets.data(), scale.sets.size());
        visit(scale.momentum.data(), scale.momentum.size());
        for (auto& preconditioners : scale.preconditioners)
            for (Soap& soap : preconditioners) soap.visit_state(visit);
    }
}

}  // namespace sparsesr
