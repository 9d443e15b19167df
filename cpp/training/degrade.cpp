#include "training/degrade.h"

#include "imaging/dct.h"
#include "imaging/resample.h"

namespace sparsesr {
namespace {

/// The luminance table of ITU-T T.81, annex K: quality 50.
constexpr float kJpegSteps[64] = {16, 11, 10, 16, 24,  40,  51,  61,  12, 12, 14, 19, 26,  58,  60,  55,
                                  14, 13, 16, 24, 40,  57,  69,  56,  14, 17, 22, 29, 51,  87,  80,  62,
                                  18, 22, 37, 56, 68,  109, 103, 77,  24, 35, 55, 64, 81,  104, 113, 92,
                                  49, 64, 78, 87, 103, 121, 120, 101, 72, 92, 95, 98, 112, 100, 103, 99};

void compress(Plane& plane, float coarseness) {
    const Block8 steps = (Block8(kJpegSteps).array() * coarseness).rint().max(1.f).min(255.f) / 255;
    const Block8 inverse = dct_basis().transpose();
    const Rect blocks = plane.rect().over(8).times(8);
    const Plane padded = plane.window(blocks);
    for (int y = blocks.y.begin; y < blocks.y.end; y += 8) {
        for (int x = blocks.x.begin; x < blocks.x.end; x += 8) {
            const Block8 spectrum = transform(block_at(padded.at(y, x), padded.stride()), dct_basis());
            const Block8 kept = (spectrum.array() / steps.array()).rint() * steps.array();
            padded.pixels({{y, y + 8}, {x, x + 8}}) = transform(kept, inverse).array();
        }
    }
    plane.pixels() = padded.pixels(plane.rect());
}

Plane grain(Rect rect, float width, Random& random) {
    Plane noise = gaussian_blur(white_noise(rect, random), width);
    noise.pixels() /= std::sqrt(noise.pixels().square().mean());
    return noise;
}

float add_camera_noise(Plane& plane, float sigma, Random& random) {
    // A scanning microscope's grain is fine; demosaicking and a camera's own filters make it coarse,
    // and keep it faint.
    const bool is_fine = random.chance(sigma > 0.04f ? 0.65f : 0.25f);
    Plane noise =
        grain(plane.rect(), is_fine ? random.uniform(0.2f, 0.5f) : random.uniform(0.35f, 0.8f), random);
    if (!is_fine) {
        const float blotches = random.uniform(0.1f, 0.55f);
        noise.pixels() = std::sqrt(1 - blotches) * noise.pixels() +
                         std::sqrt(blotches) * grain(plane.rect(), random.uniform(1, 3), random).pixels();
    }
    // Photon noise grows with the light; after a tone curve, it is strongest in the shadows instead.
    const bool is_linear = is_fine || random.chance(0.15f);
    const float share = is_fine ? std::min(random.uniform(0.4f, 1.3f), 1.f) : random.uniform(0, 0.9f);
    constexpr float kDarkLight = 0.002f;
    Plane variance(plane.rect());
    variance.pixels() = plane.pixels().max(0.f).min(1.f);
    if (!is_linear) variance.pixels() = (1 - variance.pixels()).square();
    variance.pixels() += kDarkLight;
    const float mean = variance.pixels().mean();
    plane.pixels() += sigma * noise.pixels() * (1 - share + share / mean * variance.pixels()).sqrt();
    if (random.chance(is_fine ? 0.05f : 0.45f)) compress(plane, random.log_uniform(0.05f, 0.7f));
    return is_linear ? share * (1 - kDarkLight / mean) : 0;
}

}  // namespace

Plane white_noise(Rect rect, Random& random) {
    // Random runs of a fixed table cost far less than fresh normal numbers.
    constexpr int kRun = 32, kTable = 1 << 16;
    static const std::vector<float> table = [] {
        Random source(0);
        std::vector<float> values(kTable + kRun);
        for (float& value : values) value = source.normal();
        return values;
    }();
    Plane noise(rect);
    for (int y = 0; y < rect.height(); ++y) {
        for (int x = 0; x < rect.width(); x += kRun) {
            const float *first = &table[random.below(kTable)], *second = &table[random.below(kTable)];
            for (int i = 0; i < std::min(kRun, rect.width() - x); ++i)
                noise.row(y)[x + i] = 0.6f * first[i] - 0.8f * second[i];
        }
    }
    return noise;
}

float add_noise(Plane& plane, Noise noise, Random& random) {
    if (noise.sigma == 0) return 0;
    if (noise.kind == NoiseKind::camera) return add_camera_noise(plane, noise.sigma, random);
    if (noise.kind == NoiseKind::jpeg)
        compress(plane, std::pow(noise.sigma / kJpegSigma, 2.f));
    else
        plane.pixels() += noise.sigma * white_noise(plane.rect(), random).pixels();
    return 0;
}

void quantise(Plane& plane) { plane.pixels() = (plane.pixels().max(0.f).min(1.f) * 255).rint() / 255; }

Plane random_crop(const Plane& image, int height, int width, Random& random) {
    const int top = random.below(std::max(image.height() - height, 0) + 1);
    const int left = random.below(std::max(image.width() - width, 0) + 1);
    Plane crop = image.mirrored({{top, top + height}, {left, left + width}});
    crop.move_to_origin();
    if (random.chance(0.5f)) {
        std::swap(height, width);
        Plane turned(Rect::of_size(height, width));
        turned.pixels() = crop.pixels().transpose();
        crop = std::move(turned);
    }
    if (random.chance(0.5f))
        for (int y = 0; y < height; ++y) std::reverse(crop.row(y), crop.row(y) + width);
    if (random.chance(0.5f))
        for (int y = 0; y < height / 2; ++y)
            std::swap_ranges(crop.row(y), crop.row(y) + width, crop.row(height - 1 - y));
    return crop;
}

Plane random_square(const Plane& image, int side, float zoom, Random& random) {
    const int taken = int(std::ceil(float(side) / zoom));
    Plane crop = random_crop(image, taken, taken, random);
    if (taken == side) return crop;
    return Resize{crop.rect(), Rect::of_size(side, side), {Kernel::lanczos}}.whole()(crop);
}

}  // namespace sparsesr
