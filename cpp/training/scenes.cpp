#include "training/scenes.h"

#include "imaging/resample.h"
#include "training/degrade.h"
#include "training/textures.h"

namespace sparsesr {
namespace {

Plane photograph(const Plane& image, int side, bool is_shot, Random& random) {
    const float room = float(std::min(image.height(), image.width())) / float(side);
    if (random.chance(is_shot ? 0.55f : 0.22f))
        return random_square(image, side, random.uniform(1.1f, 2.5f), random);
    if (random.chance(is_shot ? 0.85f : 0.13f))
        return gaussian_blur(random_square(image, side, 1, random), random.uniform(0.45f, 0.8f));
    if (random.chance(0.35f) || room < 1.3f) return random_square(image, side, 1, random);
    Plane large =
        random_square(image, int(float(side) * random.uniform(1.2f, std::min(room, 4.f))), 1, random);
    // Shrinking leaves nothing of an earlier compression that could be undone.
    if (random.chance(0.2f))
        add_noise(large, {random.uniform(0.4f, 1) * kJpegSigma, NoiseKind::jpeg}, random);
    return shrunk(large, side, random);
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

/// The least mean magnitude of `filter(shifted)` in a ninth of the picture.
template <class Filter>
float in_calmest_part(const Plane& picture, Filter filter) {
    float least = 1;
    for (const Rect part : tiles_of(picture.rect().grown(-1), picture.height() / 3, picture.width() / 3)) {
        const auto shifted = [&](int y, int x) { return picture.pixels(part.moved(y, x)); };
        least = std::min(least, filter(shifted).abs().mean());
    }
    return least;
}

float least_step(const Plane& picture) {
    return in_calmest_part(picture, [](auto at) { return at(0, 1) - at(0, 0); });
}

/// Draws the scenes of one picture.
struct Studio {
    const Scenery& scenery;
    bool is_shot;
    Random& random;

    Plane crop_of(const std::vector<Plane>& images, int side) const {
        return photograph(images[random.below(images.size())], side, is_shot, random);
    }

    Plane busiest_of(int count, int side) const {
        Plane busiest = crop_of(scenery.photographs, side);
        for (float step = least_step(busiest); --count;) {
            Plane other = crop_of(scenery.photographs, side);
            if (const float other_step = least_step(other); other_step > step) {
                step = other_step;
                busiest = std::move(other);
            }
        }
        return busiest;
    }

    Plane rough_surface(int side) const {
        // Sharp kernels leave aliases of finer detail, and perspective squeezes the ground.
        const int width = random.chance(0.6f) ? side : int(float(side) * random.uniform(1.3f, 2));
        const int height = random.chance(0.6f) ? width : int(float(width) * random.uniform(1, 1.6f));
        const auto made = std::array{terrain, dead_leaves, relief, grit}[random.choose({1, 1, 1, 1.5f})];
        const Plane pattern =
            random.chance(0.5f) ? busiest_of(3, std::min(height, 150)) : made(std::min(height, 150), random);
        Plane ground = crop_of(scenery.photographs, side);
        const float shade = random.uniform(0.2f, 0.7f), showing = std::max(random.uniform(-0.3f, 1), 0.f);
        ground.pixels() = shade + showing * (ground.pixels() - shade);
        roughen(ground, shrunk(pattern.mirrored(Rect::of_size(height, width)), side, random), random);
        return ground;
    }

    /// One that meets another, as a path does a lawn, or that lies behind any other subject.
    Plane rough_surfaces(int side) const {
        Plane first = rough_surface(side);
        const Plane second =
            random.chance(0.45f) ? rough_surface(side) : busiest_of(1 + random.below(4), side);
        const Plane parts =
            random_square(terrain(24, random), side, float(side) / random.uniform(3, 12), random);
        const float sharpness = random.log_uniform(10, 200), middle = parts.pixels().mean();
        first.pixels() += (second.pixels() - first.pixels()) *
                          (0.5f + sharpness * (parts.pixels() - middle)).max(0.f).min(1.f);
        return first;
    }
};

}  // namespace

float hidden_noise(const Plane& picture, bool is_fine) {
    const float coarse = 0.8f * least_step(picture);
    if (!is_fine) return coarse;
    // Fine noise also shows in the finest chequer pattern, which edges and stripes leave empty.
    const auto chequer = [](auto at) { return at(0, 0) - at(0, 1) - at(1, 0) + at(1, 1); };
    return std::min(coarse, in_calmest_part(picture, chequer));
}

Plane random_scene(const Scenery& scenery, bool is_shot, Random& random) {
    enum { photo, land, leaves, busy_photo, lit_land, drawing, print, surface };
    const Studio studio{scenery, is_shot, random};
    const float smallest = is_shot && random.chance(0.85f) ? 220 : random.chance(0.1f) ? 24 : 80;
    const int side = int(random.log_uniform(smallest, smallest < 80 ? 80 : 330));
    const float textures = is_shot ? 0.25f : 1, drawings = is_shot ? 0.03f : 0.13f;
    // Small textures are tiled to full size, or the estimator would learn that only small pictures look so.
    switch (random.choose({0.6f, 0.08f * textures, 0.04f * textures, 0.15f * textures, 0.05f * textures,
                           drawings, is_shot ? 0 : 0.07f, 0.35f * textures, 0.02f})) {
        case photo:
            return studio.crop_of(scenery.photographs, side);
        case land:
            return terrain(side, random);
        case leaves:
            return dead_leaves(std::min(side, 160), random);
        case busy_photo: {
            const Plane busiest = studio.busiest_of(8, std::min(side, 48 + random.below(64)));
            const float mean = busiest.pixels().mean();
            busiest.pixels() =
                (mean + random.log_uniform(0.5f, 1.8f) * (busiest.pixels() - mean)).max(0.f).min(1.f);
            return random_square(busiest, side, 1, random);
        }
        case lit_land:
            return relief(side, random);
        case drawing:
            if (random.chance(0.35f))
                return random_square(scenery.drawings[random.below(scenery.drawings.size())], side, 1,
                                     random);
            return studio.crop_of(scenery.drawings, side);
        case print: {
            const int size = std::max(side, 120 + random.below(220));
            const Plane front = studio.crop_of(scenery.pages, size);
            return on_paper(front, studio.crop_of(scenery.pages, size), random);
        }
        case surface: {
            const int size = std::min(side, 80 + random.below(70));
            Plane part = random.chance(0.45f) ? studio.rough_surface(size) : studio.rough_surfaces(size);
            if (!is_shot && random.chance(0.2f)) part = gaussian_blur(part, random.uniform(0.4f, 0.8f));
            return random_square(part, side,
                                 random.chance(is_shot ? 0.9f : 0.2f) ? random.uniform(1, 2.2f) : 1, random);
        }
        default: {
            Plane flat(Rect::of_size(side, side));
            flat.pixels() = random.uniform();
            return flat;
        }
    }
}

}  // namespace sparsesr
