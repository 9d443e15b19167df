// Seeded property tests of the core without Python, for sanitizers and cross-compilers.

#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "core/parallel.h"
#include "imaging/jpeg_grid.h"
#include "pipeline/driver.h"
#include "pipeline/survey.h"
#include "sparse/coding.h"
#include "sparse/learning.h"
#include "training/coupled.h"
#include "training/degrade.h"
#include "training/descent.h"
#include "training/estimator.h"

namespace {

using namespace sparsesr;

void require(bool holds, const char* claim) {
    if (!holds) throw std::runtime_error(claim);
}

void on_threads(int threads, const std::function<void()>& work) {
    run_job(threads, [](double) {}, work);
}

Matrix random_matrix(int rows, int columns, float size, Random& random) {
    return size * Matrix(white_noise(Rect::of_size(rows, columns), random).pixels());
}

/// Bytes, viewed as an unaligned image with gaps between its samples and its rows upside down.
struct Image {
    std::vector<char> bytes;
    ImageView view;

    Image(ImageView::Type type, bool is_swapped, Rect rect, int bands, Random& random) {
        view.type = type;
        const std::ptrdiff_t sample = view.sample_bytes(), pixel = sample * (bands + random.below(2)),
                             row = pixel * rect.width();
        bytes.resize(1 + row * rect.height());
        view = {
            &bytes[1 + row * (rect.height() - 1)], type, is_swapped, rect, bands, {0}, -row, pixel, sample};
    }
};

PatchSettings random_patches(int scale, Random& random) {
    const int size = 2 + random.below(3);
    const auto classifier = PatchSettings::Classifier(random.below(3));
    return {scale,
            {size, 1 + random.below(size)},
            PatchSettings::Features(random.below(2)),
            classifier,
            classifier ? 5 : 1,
            0.02f,
            PatchSettings::Coder(random.below(2)),
            0.15f,
            3,
            0.002f};
}

std::unique_ptr<Detail> random_detail(int scale, Random& random) {
    if (scale == 1 || random.chance(0.6f)) {
        const CoderShape shape{4, 4 + 4 * random.below(2), 1 + random.below(3), scale};
        Matrix sets = random_matrix(2, shape.size(), 0.1f, random);
        sets.middleCols(shape.thresholds(0), shape.steps * shape.codes).setConstant(0.01f);
        return std::make_unique<UnrolledDetail>(shape, NoiseLevels{{{{0.1f}, {}, {}}}}, sets);
    }
    const PatchSettings settings = random_patches(scale, random);
    const int side = settings.features == PatchSettings::of_base ? settings.high_side() : settings.grid.size;
    CoupledDictionaries dictionaries{
        settings,
        Projection(random_matrix(6, 4 * side * side, 0.1f, random)),
        {},
        {0, 0.1f},
        random_matrix(2 * settings.classes * 9, settings.high_side() * settings.high_side(), 0.1f, random)};
    for (int label = 0; label < settings.classes; ++label)
        dictionaries.low.emplace_back(random_matrix(9, 6, 1, random).rowwise().normalized());
    return std::make_unique<PatchDetail>(std::move(dictionaries));
}

/// Random stages, for an image of random shape, type and content.
struct Scene {
    std::vector<std::unique_ptr<Detail>> details;
    Plan plan;
    std::unique_ptr<Image> input;
    Source source;

    explicit Scene(Random& random) {
        const bool is_tiled = random.chance(0.06f);
        const Rect from =
            Rect::of_size(1 + random.below(is_tiled ? 4 : 24), is_tiled ? 600 : 1 + random.below(40));
        const float ratio = random.chance(0.5f) ? float(1 + random.below(4)) : random.uniform(1, 5);
        const Rect to = Rect::of_size(int(ratio * float(from.height())), int(ratio * float(from.width())));
        const Kernel blur{Kernel::Shape(random.below(6)), 1};
        const Detail* halved = details.emplace_back(random_detail(2, random)).get();
        Chain chain{from,
                    to,
                    {{random.chance(0.5f) ? 0.05f : 0}, random.chance(0.5f)},
                    {Denoiser::Kind(random.below(halved->base_reach() ? 2 : 3)), 3, 7, 4, 2, 0, halved},
                    {Base::Kind(random.below(5)), blur, 0.001f, 0.2f, 2, {3, 2}},
                    {},
                    {}};
        for (int pass = random.below(3); pass--;) {
            const int scale = 1 + random.below(3);
            chain.passes.push_back({scale, details.emplace_back(random_detail(scale, random)).get()});
        }
        if (random.chance(0.3f)) chain.constraint = {blur, 0.01f};
        const int bands = 1 + random.below(4);
        plan.chains.assign(bands, chain);
        input = std::make_unique<Image>(ImageView::Type(random.below(12)), random.chance(0.3f), from, bands,
                                        random);
        source = {input->view,
                  {},
                  bands >= 3 ? Source::Colour(random.below(3)) : Source::independent,
                  bands % 2 == 0 && random.chance(0.5f),
                  {},
                  std::vector<Levels>(bands, {0, 100})};
    }

    Image rendered(int threads) const {
        Random same(0);
        Image output(source.image.type, source.image.is_swapped, plan.chains[0].to, source.image.bands, same);
        on_threads(threads, [&] { render(plan, source, output.view); });
        return output;
    }
};

void any_bytes_give_the_same_result_on_any_threads(Random& random) {
    Scene scene(random);
    for (char& byte : scene.input->bytes) byte = char(random.bits());
    if (random.chance(0.3f)) scene.source.nodata = 0;
    require(scene.rendered(1).bytes == scene.rendered(3).bytes, "threads changed the result");
    require(measure_levels(scene.source.image, 0, scene.source.nodata).span >= 0, "a negative span");
    const NoiseEstimator estimator{
        {random_matrix(NoiseStatistics::kPatchFeatures + 1, 8, 0.1f, random),
         random_matrix(9, 4, 0.1f, random),
         random_matrix(NoiseStatistics::kFeatures + 5, NoiseEstimator::kOutputs, 0.01f, random)}};
    for (const Noise noise : survey_noise(scene.source, estimator, random.chance(0.5f)))
        require(noise.sigma >= 0, "a noise that is no number");
}

void flat_stays_flat(Random& random) {
    Scene scene(random);
    Source& source = scene.source;
    source.levels.assign(source.image.bands, {1, 100});
    for (int band = 0; band < source.image.bands; ++band)
        store(std::array{Plane::zeros(source.image.rect)}, {source.image, 0, band}, &source.levels[band], {});
    const Image output = scene.rendered(2);
    for (int band = 0; band < source.image.bands; ++band)
        require((load({output.view, 0, band}, output.view.rect, {}, {}).pixels() == 1).all(),
                "a flat image changed");
}

void resampling_agrees_with_its_adjoint(Random& random) {
    const auto draw = [&] {
        return white_noise(Rect::of_size(1 + random.below(40), 1 + random.below(40)), random);
    };
    const Plane x = draw(), y = draw();
    const PlaneMap map = Resize{x.rect(), y.rect(), {Kernel::Shape(random.below(6)), 1.2f}}.whole();
    require(std::abs((map(x).pixels() * y.pixels()).sum() - (x.pixels() * map.adjoint()(y).pixels()).sum()) <
                1e-2f,
            "the adjoint is wrong");
}

void convolution_equals_the_direct_sum(Random& random) {
    const int inputs = 4 + 4 * random.below(4), outputs = 4 + 4 * random.below(3),
              width = 2 + 2 * random.below(9);
    const Matrix taps = random_matrix(outputs, 9 * inputs, 0.1f, random);
    const Maps in(kBlockRows, width, inputs, kBlockRows), out(kBlockRows, width, outputs, kBlockRows);
    for (int y = 0; y < kBlockRows; ++y)
        std::generate_n(floats(in.row(y)), width * inputs * kLanes, [&] { return random.normal(); });
    in.convolve_into(out, 0, Filters::forward(taps.data(), outputs, inputs), {});
    const InputRows rows = in.around(0);
    for (int y = 0; y < kBlockRows; ++y) {
        for (int at = 0; at < width * outputs; ++at) {
            Vec error = out.row(y)[at];
            for (int tap = 0; tap < 9 * inputs; ++tap)
                error =
                    mul_add(-taps(at % outputs, tap),
                            rows[y + tap % 9 / 3][(at / outputs + tap % 3 - 1) * inputs + tap / 9], error);
            require(sum(abs(error)) < 1e-4f * kLanes, "a sum is off");
        }
    }
}

void short_products_follow_floats(Random& random) {
    const CoderShape shape{4 + 4 * random.below(2), 8 + 8 * random.below(2), 3, 2};
    const RowVector weights = random_matrix(1, shape.size(), 0.1f, random);
    const Plane low = white_noise(Rect::of_size(2 + random.below(20), 2 + random.below(70)), random);
    Plane exact = Plane::zeros(low.rect().times(2)), coarse = exact.copy();
    Coder(shape, weights, 0).add_detail(low, exact);
    Coder(shape, weights, 0, true).add_detail(low, coarse);
    require((exact.pixels() - coarse.pixels()).matrix().norm() <= 0.02f * exact.pixels().matrix().norm(),
            "16-bit products are off");
}

void lasso_meets_its_optimality_condition(Random& random) {
    const int length = 1 + random.below(40);
    const Matrix atoms = random_matrix(1 + random.below(300), length, 1, random).rowwise().normalized();
    Matrix residuals = random_matrix(20, length, 1, random);
    const float alpha = random.log_uniform(0.02f, 1);
    const Codes codes = lasso(Dictionary(atoms), residuals, alpha, 1e-3f);
    for (int signal = 0; signal < codes.size(); ++signal)
        for (const auto [atom, code] : codes[signal]) residuals.row(signal) -= code * atoms.row(atom);
    require(product(residuals, Matrix(atoms.transpose())).cwiseAbs().maxCoeff() < 1.02f * alpha,
            "an atom still correlates");
}

Plane smooth_picture(Random& random) {
    Plane picture =
        gaussian_blur(white_noise(Rect::of_size(20 + random.below(30), 20 + random.below(30)), random), 1.5f);
    picture.pixels() += 0.5f;
    return picture;
}

void descent_keeps_thresholds_above_zero(Random& random) {
    const CoderShape shape{4, 4, 2, 1 + random.below(4)};
    Descent descent(
        {shape}, {{{{0.1f}, {0.1f}, {0.03f}}}}, {Matrix()},
        {12, 9, 8, 0.01f, 1, 0.7f, {1, 1, 1, 1}, {Kernel{}}, {1}, 0.3f, 0.3f, 0.3f, 2, random.bits()});
    descent.add_drawing(smooth_picture(random));
    descent.add_image(smooth_picture(random));
    on_threads(2, [&] { require(descent.run(0, 12) < 1, "the loss ran away"); });
    require(descent.sets(0).middleCols(shape.thresholds(0), 8).minCoeff() >= 0, "a threshold is negative");
}

void coupled_training_gives_finite_atoms(Random& random) {
    const PatchSettings patches = random_patches(2 + random.below(2), random);
    CoupledTrainer trainer(
        patches, {8, 6, 40, 2, random.chance(0.5f), random.chance(0.5f), 0.1f, {0.02f}, random.bits()},
        {Denoiser::nlm, 3, 5, 4, 2}, {Base::Kind(random.below(5)), {}, 0.001f, 0.2f, 2, patches.grid});
    trainer.add_image(smooth_picture(random));
    const Projection projection(trainer.learn_projection());
    trainer.draw_pairs(projection);
    Matrix low(8 * patches.classes, 6);
    for (int label = 0; label < patches.classes; ++label)
        low.middleRows(8 * label, 8) = trainer.learn_class(label).low;
    require(trainer.refit(projection, low, trainer.refit(projection, low, {}, 0, 0), 0, 1).allFinite(),
            "an atom is not finite");
}

void the_estimator_trains_to_finite_weights(Random& random) {
    Scenery scenery;
    scenery.photographs.push_back(smooth_picture(random));
    scenery.drawings.push_back(smooth_picture(random));
    scenery.pages.push_back(smooth_picture(random));
    const NoiseEstimator estimator = train_estimator(scenery, 24, random.bits());
    for (const Matrix& layer : estimator.layers) require(layer.allFinite(), "a weight is not finite");
}

void jpegs_grid_is_found_wherever_a_crop_starts(Random& random) {
    Plane picture = gaussian_blur(white_noise(Rect::of_size(100, 120), random), random.uniform(0.6f, 1.2f));
    picture.pixels() = 0.5f + 0.15f * picture.pixels();
    add_noise(picture, {random.uniform(0.7f, 1.2f) * kJpegSigma, NoiseKind::jpeg}, random);
    quantise(picture);
    const Rect crop{{1 + random.below(8), 100}, {1 + random.below(8), 120}};
    JpegGrid grid;
    for (const Site site : JpegGrid::sites(1, crop))
        grid.add(picture.pixels(site.rect).data(), picture.stride());
    require(grid.aligned(crop, 12) == Rect{{8, 100}, {8, 120}}, "the first whole block is elsewhere");
}

void a_failure_stops_a_loop_and_comes_out(Random& random) {
    const std::size_t failing = random.below(50);
    bool came_out = false;
    try {
        on_threads(3, [&] {
            parallel_for(50, [&](std::size_t index) {
                if (index == failing) throw std::bad_alloc();
            });
        });
    } catch (const std::bad_alloc&) {
        came_out = true;
    }
    require(came_out, "the exception was lost");
}

}  // namespace

int main() {
#define PROPERTY(function, seeds)  \
    {                              \
        #function, function, seeds \
    }
    const struct {
        const char* name;
        void (*check)(Random&);
        int seeds;
    } properties[] = {PROPERTY(any_bytes_give_the_same_result_on_any_threads, 150),
                      PROPERTY(flat_stays_flat, 100),
                      PROPERTY(resampling_agrees_with_its_adjoint, 100),
                      PROPERTY(convolution_equals_the_direct_sum, 30),
                      PROPERTY(short_products_follow_floats, 30),
                      PROPERTY(lasso_meets_its_optimality_condition, 100),
                      PROPERTY(descent_keeps_thresholds_above_zero, 8),
                      PROPERTY(coupled_training_gives_finite_atoms, 12),
                      PROPERTY(the_estimator_trains_to_finite_weights, 1),
                      PROPERTY(jpegs_grid_is_found_wherever_a_crop_starts, 40),
                      PROPERTY(a_failure_stops_a_loop_and_comes_out, 10)};
    int passed = 0, failed = 0;
    for (const auto& property : properties) {
        for (int seed = 0; seed < property.seeds; ++seed) {
            try {
                Random random(seed);
                property.check(random);
                ++passed;
            } catch (const std::exception& error) {
                std::printf("%s, seed %d: %s\n", property.name, seed, error.what());
                ++failed;
            }
        }
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
