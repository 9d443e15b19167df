#include "training/textures.h"

#include "imaging/resample.h"
#include "training/degrade.h"

namespace sparsesr {

Plane terrain(int side, Random& random) {
    const Rect whole = Rect::of_size(side, side);
    Plane heights = Plane::zeros(whole);
    const float growth = random.log_uniform(0.2f, 1.5f), ridges = random.uniform(-1, 1.5f);
    const float finest = random.uniform(0.5f, 1.3f), spacing = random.uniform(1.3f, 2);
    const Kernel kernel{random.chance(0.5f) ? Kernel::lanczos : Kernel::bicubic};
    for (float cell = 1; cell < float(side); cell *= spacing) {
        const int cells = int(std::ceil(float(side) / cell));
        const Rect coarse = Rect::of_size(cells, cells);
        const Plane octave = Resize{coarse, whole, kernel}(white_noise(coarse, random), whole);
        heights.pixels() +=
            (cell > 1 ? std::pow(cell, growth) : finest) *
            (octave.pixels() - (cell > 2 ? std::max(ridges, 0.f) : 0) * octave.pixels().abs());
    }
    heights.pixels() -= heights.pixels().minCoeff();
    heights.pixels() /= heights.pixels().maxCoeff();
    return heights;
}

Plane dead_leaves(int side, Random& random) {
    const Plane canvas(Rect::of_size(2 * side, 2 * side));
    canvas.pixels() = 0.4f;
    const float smallest = random.log_uniform(1, 6), stretch = random.log_uniform(1, 5),
                spread = random.uniform(0.25f, 1);
    for (double covered = 0; covered < 1.5 * canvas.rect().area();) {
        const float radius = smallest / std::sqrt(random.uniform(0.02f, 1)),
                    shade = 0.5f + spread * random.uniform(-0.5f, 0.5f);
        const float lean = random.uniform(-1, 1) * (1 - 1 / stretch);
        const int y = random.below(2 * side), x = random.below(2 * side), reach = int(radius * stretch);
        for (int dy = -reach; dy <= reach; ++dy) {
            const float middle = float(x) + lean * float(dy),
                        half = std::sqrt(std::max(radius * radius - std::pow(float(dy) / stretch, 2.f), 0.f));
            const Span run = Span{int(middle - half), int(middle + half) + 1}.within(canvas.rect().x);
            if (canvas.rect().y.contains(y + dy) && run.size() > 0)
                std::fill_n(canvas.at(y + dy, run.begin), run.size(), shade);
        }
        covered += 3 * radius * radius * stretch;
    }
    return shrunk(canvas, side, random);
}

Plane relief(int side, Random& random) {
    const Plane heights =
        random.chance(0.5f) ? terrain(side + 1, random) : dead_leaves(std::min(side, 120) + 1, random);
    const Rect inner = Rect::of_size(heights.height() - 1, heights.width() - 1);
    const auto shifted = [&](int y, int x) { return heights.pixels(inner.moved(y, x)); };
    Plane shade(inner);
    shade.pixels() = shifted(0, 1) - shifted(0, 0) + random.uniform() * (shifted(1, 0) - shifted(0, 0));
    shade.pixels() *= random.log_uniform(0.03f, 0.25f) / std::sqrt(shade.pixels().square().mean() + 1e-12f);
    shade.pixels() =
        (shade.pixels() + 0.5f + random.uniform(0, 0.7f) * (shifted(0, 0) - 0.5f)).max(0.f).min(1.f);
    return random_square(shade, side, random.chance(0.5f) ? 1 : random.uniform(1, 2), random);
}

Plane grit(int side, Random& random) {
    Plane grains = gaussian_blur(white_noise(Rect::of_size(side, side), random), random.uniform(0.2f, 0.7f));
    Plane specks = skewed(normalised(std::move(grains)), random.uniform(0.06f, 0.3f));
    specks.pixels() = 0.5f + (random.chance(0.6f) ? -0.07f : 0.07f) * specks.pixels();
    return specks;
}

void roughen(Plane& ground, const Plane& pattern, Random& random) {
    Plane detail = pattern.copy(), energy(pattern.rect());
    detail.pixels() -= gaussian_blur(pattern, random.log_uniform(0.8f, 4)).pixels();
    detail = normalised(std::move(detail));
    energy.pixels() = detail.pixels().square();
    energy = gaussian_blur(energy, random.log_uniform(1.5f, 4));
    detail.pixels() *= (-random.uniform(0.2f, 0.5f) * (energy.pixels() + 0.02f).log()).exp();
    detail = normalised(std::move(detail));
    if (random.chance(0.6f)) detail = skewed(std::move(detail), random.uniform(-0.15f, 0.15f));
    if (random.chance(0.7f)) {
        const Plane stains = random_square(terrain(48, random), ground.width(), random.uniform(2, 6), random);
        const auto shade = stains.pixels() - 0.5f;
        detail.pixels() =
            detail.pixels() * (1 + random.uniform(-1, 1) * shade) + random.uniform(0, 5) * shade;
    }
    const float depth = random.log_uniform(1.5f, 22) / 255, lit = random.uniform();
    ground.pixels() += depth * detail.pixels() * (1 + lit * (2 * ground.pixels() - 1));
    ground.pixels() = ground.pixels().max(0.f).min(1.f);
}

}  // namespace sparsesr
