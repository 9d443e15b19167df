#include "training/scenes.h"

#include "imaging/resample.h"
#include "training/degrade.h"

namespace sparsesr {
namespace {

Plane shrunk(const Plane& large, int side, Random& random) {
    const Kernel blurs[] = {
        {Kernel::bicubic}, {Kernel::bicubic}, {Kernel::lanczos}, {Kernel::area}, {Kernel::gaussian, 1}};
    return Resize{large.rect(), Rect::of_size(side, side), blurs[random.below(5)]}.whole()(large);
}

/// Noise summed over octaves, each stronger than the last, as heights are.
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

/// Small shapes that cover each other, as pebbles, leaves and fur do.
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

/// A rough surface in slanting light, as sand, plaster and hill shading are.
Plane relief(int side, Random& random) {
    const Plane heights =
        random.chance(0.5f) ? terrain(side + 1, random) : dead_leaves(std::min(side, 120) + 1, random);
    const Rect inner = Rect::of_size(heights.height() - 1, heights.width() - 1);
    const auto shifted = [&](int y, int x) {
        return heights.pixels({{y, inner.y.end + y}, {x, inner.x.end + x}});
    };
    Plane shade(inner);
    shade.pixels() = shifted(0, 1) - shifted(0, 0) + random.uniform() * (shifted(1, 0) - shifted(0, 0));
    shade.pixels() *= random.log_uniform(0.03f, 0.25f) / std::sqrt(shade.pixels().square().mean() + 1e-12f);
    shade.pixels() =
        (shade.pixels() + 0.5f + random.uniform(0, 0.7f) * (shifted(0, 0) - 0.5f)).max(0.f).min(1.f);
    return random_square(shade, side, random.chance(0.5f) ? 1 : random.uniform(1, 2), random);
}

Plane photograph(const Plane& image, int side, bool is_shot, Random& random) {
    const float room = float(std::min(image.height(), image.width())) / float(side);
    if (random.chance(is_shot ? 0.55f : 0.22f))
        return random_square(image, side, random.uniform(1.1f, 2.5f), random);
    if (random.chance(is_shot ? 0.85f : 0.13f))
        return gaussian_blur(random_square(image, side, 1, random), random.uniform(0.45f, 0.8f));
    if (random.chance(0.35f) || room < 1.3f) return random_square(image, side, 1, random);
    return shrunk(
        random_square(image, int(float(side) * random.uniform(1.2f, std::min(room, 4.f))), 1, random), side,
        random);
}

/// A scan's paper has a grain of its own, which is part of the picture. The other side shows through.
Plane on_paper(const Plane& front, const Plane& back, Random& random) {
    const auto ink_of = [](const Plane& page, float blur) {
        Plane ink = gaussian_blur(page, blur);
        if (ink.pixels().mean() > 0.5f) ink.pixels() = 1 - ink.pixels();
        ink.pixels() -= ink.pixels().minCoeff();
        return ink;
    };
    Plane page = ink_of(front, random.uniform(0.3f, 1.1f));
    const Plane behind = ink_of(back, random.uniform(0.8f, 2));
    const Plane grain = gaussian_blur(white_noise(page.rect(), random), random.uniform(0.45f, 1.2f));
    const Plane mottle = gaussian_blur(white_noise(page.rect(), random), random.uniform(1.5f, 4));
    const float depth = random.log_uniform(0.006f, 0.07f) / std::sqrt(grain.pixels().square().mean());
    const float paper = random.uniform(0.65f, 0.97f), ink = random.uniform(0.6f, 1.1f),
                showing = std::max(random.uniform(-0.2f, 0.3f), 0.f);
    const float mottling = random.uniform(0, 1.5f), on_ink = random.uniform(-0.8f, 1);
    page.pixels() = paper * (1 - (ink * page.pixels()).min(0.95f)) * (1 - showing * behind.pixels()) +
                    depth * (grain.pixels() + mottling * mottle.pixels()) * (1 + on_ink * page.pixels());
    return page;
}

}  // namespace

float least_roughness(const Plane& picture) {
    float least = 1;
    for (const Rect part : tiles_of(picture.rect().grown(-1), picture.height() / 3, picture.width() / 3))
        least = std::min(least,
                         (picture.pixels(part) - picture.pixels({part.y, {part.x.begin + 1, part.x.end + 1}}))
                             .abs()
                             .mean());
    return least;
}

Plane random_scene(const Scenery& scenery, bool is_shot, Random& random) {
    const float textures = is_shot ? 0.25f : 1;
    const float smallest = is_shot && random.chance(0.85f) ? 220 : random.chance(0.1f) ? 24 : 80;
    const int side = int(random.log_uniform(smallest, smallest < 80 ? 80 : 330));
    const auto draw_from = [&](const std::vector<Plane>& images, int size) {
        return photograph(images[random.below(images.size())], size, is_shot, random);
    };
    const auto draw = [&](int size) { return draw_from(scenery.photographs, size); };
    const float pages = is_shot ? 0 : 0.07f;
    switch (random.choose({0.55f, 0.1f * textures, 0.05f * textures, 0.17f * textures, 0.06f * textures,
                           pages, pages, 0.02f})) {
        case 0:
            return draw(side);
        case 1:
            return terrain(side, random);
        case 2:
            return dead_leaves(std::min(side, 160), random);
        case 3: {
            // Texture with no calm part is what looks most like noise, and few photographs have it.
            const int size = std::min(side, 48 + random.below(64));
            Plane busiest = draw(size);
            for (int tries = 0; tries < 7; ++tries)
                if (Plane other = draw(size); least_roughness(other) > least_roughness(busiest))
                    busiest = std::move(other);
            const float mean = busiest.pixels().mean();
            busiest.pixels() =
                (mean + random.log_uniform(0.5f, 1.8f) * (busiest.pixels() - mean)).max(0.f).min(1.f);
            // Tiled to full size, or the estimator would learn that only small pictures look so.
            return random_square(busiest, side, 1, random);
        }
        case 4:
            return relief(side, random);
        case 5:
            return draw_from(scenery.pages, side);
        case 6: {
            const int size = std::max(side, 120 + random.below(220));
            const Plane front = draw_from(scenery.pages, size);
            return on_paper(front, draw_from(scenery.pages, size), random);
        }
        default: {
            Plane flat(Rect::of_size(side, side));
            flat.pixels() = random.uniform();
            return flat;
        }
    }
}

}  // namespace sparsesr
