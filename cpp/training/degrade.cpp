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

void compress(Plane& plane, float sigma) {
    const float coarseness = std::pow(sigma / kJpegSigma, 2.f);
    const Block8 steps = (Block8(kJpegSteps).array() * coarseness).rint().max(1.f).min(255.f) / 255;
    const Dct& dct = Dct::get();
    const Rect blocks = plane.rect().over(8).times(8);
    const Plane padded = plane.window(blocks);
    for (int y = blocks.y.begin; y < blocks.y.end; y += 8) {
        for (int x = blocks.x.begin; x < blocks.x.end; x += 8) {
            auto block = padded.pixels(Rect::of_size(8, 8).moved(y, x));
            const Block8 spectrum = dct.forward(block.matrix());
            const Block8 kept = (spectrum.array() / steps.array()).rint() * steps.array();
            block = dct.inverse(kept).array();
        }
    }
    plane.pixels() = padded.pixels(plane.rect());
}

/// Demosaicking blurs a sensor's noise, sharpening lifts its middle frequencies, and the camera's own
/// filters leave blotches and specks.
Plane camera_grain(Rect rect, Random& random) {
    const Plane sensor = white_noise(rect, random);
    Plane grain = normalised(gaussian_blur(sensor, random.uniform(0.45f, 0.95f)));
    const Plane wide = gaussian_blur(grain, random.log_uniform(0.9f, 3));
    grain.pixels() += random.uniform(-0.6f, 1.2f) * wide.pixels() + random.uniform(0, 0.2f) * sensor.pixels();
    if (random.chance(0.3f)) grain.pixels() *= 1 + random.uniform(0, 0.6f) * grain.pixels().abs();
    // Its rows and columns differ a little, and a tone curve bends it.
    const Plane next = grain.window(rect.moved(0, 1));
    grain.pixels() += random.uniform(-0.08f, 0.08f) * next.pixels();
    return skewed(normalised(std::move(grain)), random.uniform(-0.045f, 0.03f));
}

/// How strong a developed photograph's grain is at each pixel, with a mean square of 1.
Plane camera_strength(const Plane& picture, Random& random) {
    const Plane smooth = gaussian_blur(picture, 1.2f);
    Plane busy(picture.rect()), strength(picture.rect());
    busy.pixels() = (picture.pixels() - smooth.pixels()).abs();
    busy = gaussian_blur(busy, 1.5f);
    const auto light = smooth.pixels().max(0.f).min(1.f).sqrt();
    // A tone curve makes it peak in the middle tones, and it differs between surfaces with their colours.
    const float peak = random.uniform(0.2f, 0.75f), width = random.log_uniform(0.25f, 1);
    const float ripple = random.uniform(0, 0.3f), pace = random.uniform(5, 25), phase = random.uniform(0, 7);
    // The camera denoises flat parts harder than detail.
    const float kept = random.chance(0.3f) ? 0 : random.log_uniform(0.3f, 4);
    const float knee = random.log_uniform(0.004f, 0.04f);
    strength.pixels() = (1 + ripple * (pace * light + phase).sin()) /
                        (1 + ((light - peak) / width).square()) *
                        (1 + kept * busy.pixels() / (busy.pixels() + knee));
    return normalised(std::move(strength));
}

/// Close to a Poisson count with this mean, less the mean, from a normal number.
float photon_deviate(float mean, float normal) {
    if (mean > 12) return std::sqrt(mean) * normal + (normal * normal - 1) / 6;
    float rest = std::min(std::erfc(-normal * 0.70710678f) / 2, 0.99999f), term = std::exp(-mean), count = 0;
    while ((rest -= term) > 0 && count < 40) term *= mean / ++count;
    return count - mean;
}

}  // namespace

Plane normalised(Plane plane) {
    plane.pixels() /= std::sqrt(plane.pixels().square().mean() + 1e-20f);
    return plane;
}

Plane skewed(Plane plane, float amount) {
    plane.pixels() += amount * (plane.pixels().square().min(9.f) - 1);
    return plane;
}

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
    float compression = 0;
    if (noise.kind == NoiseKind::white) {
        plane.pixels() += noise.sigma * white_noise(plane.rect(), random).pixels();
    } else if (noise.kind == NoiseKind::camera) {
        const Plane grain = camera_grain(plane.rect(), random);
        if (random.chance(0.85f)) grain.pixels() *= camera_strength(plane, random).pixels();
        plane.pixels() += noise.sigma * grain.pixels();
        if (random.chance(0.5f)) compression = random.log_uniform(0.2f, 0.84f) * kJpegSigma;
    } else {
        compression = noise.sigma;
    }
    if (compression > 0) compress(plane, compression);
    return compression;
}

Noise add_photon_noise(Plane& plane, float photon, Random& random) {
    plane.pixels() = plane.pixels().max(0.f) + 1e-4f;
    const float mean = plane.pixels().mean(), share = 1 / (1 + random.log_uniform(0.003f, 1));
    const float sigma = std::sqrt(photon * mean / share);
    Plane noise = white_noise(plane.rect(), random);
    noise.pixels() = plane.pixels().binaryExpr(noise.pixels(), [&](float light, float normal) {
        return photon * photon_deviate(light / photon, normal);
    });
    noise.pixels() += sigma * std::sqrt(1 - share) * white_noise(plane.rect(), random).pixels();
    // A scanning detector smears each count a little. σ stands for the middle frequencies, which lose less.
    const float smear = random.uniform(0.1f, 0.5f),
                black = random.chance(0.3f) ? 0 : random.uniform(0, 0.04f);
    plane.pixels() += gaussian_blur(noise, smear).pixels() + black;
    const float left = 1 / (1 + 2 * std::exp(-0.5f / (smear * smear)));
    return {sigma * std::sqrt(left), NoiseKind::white, share * (mean + black) / mean, mean + black};
}

void weave(Plane& plane, float frequency, Random& random) {
    const auto side = float(plane.width());
    const float angle = random.uniform(0, 3.1416f), depth = random.log_uniform(0.08f, 0.6f);
    const float across = 6.2832f * frequency / std::max(std::abs(std::cos(angle)), std::abs(std::sin(angle)));
    const auto small = [&] { return random.uniform(-0.25f, 0.25f) / side; };
    const float bend = small(), twist = small(), fan = small(), border = random.uniform(-0.9f, 0.2f) * side;
    const float cosine = std::cos(angle), sine = std::sin(angle), slant = random.uniform(-1, 1);
    for (int y = 0; y < plane.height(); ++y) {
        const auto x = Eigen::ArrayXf::LinSpaced(plane.width(), -side / 2, side / 2 - 1);
        const Eigen::ArrayXf u = cosine * x + sine * (float(y) - side / 2);
        const Eigen::ArrayXf v = cosine * (float(y) - side / 2) - sine * x;
        const Eigen::ArrayXf wave = (across * (u + bend * v * v + twist * u * v + fan * u * u)).sin();
        auto row = Eigen::ArrayXf::Map(plane.row(y), plane.width());
        row += depth * wave * row.min(1 - row) * (v + slant * u - border).max(0.f).min(1.f);
    }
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

Plane shrunk(const Plane& large, int side, Random& random) {
    const Kernel blurs[] = {{Kernel::bicubic}, {Kernel::lanczos}, {Kernel::area}, {Kernel::gaussian, 1}};
    return Resize{large.rect(), Rect::of_size(side, side), blurs[random.choose({0.3f, 0.2f, 0.35f, 0.15f})]}
        .whole()(large);
}

Plane random_square(const Plane& image, int side, float zoom, Random& random) {
    const int taken = int(std::ceil(float(side) / zoom));
    Plane crop = random_crop(image, taken, taken, random);
    if (taken == side) return crop;
    return Resize{crop.rect(), Rect::of_size(side, side), {Kernel::lanczos}}.whole()(crop);
}

}  // namespace sparsesr
