#include "pipeline/stages.h"

#include "restore/tv.h"

namespace sparsesr {
namespace {

/// The blur that measures local energy, and how far it reads.
constexpr float kEnergyWidth = 2;
constexpr int kEnergyReach = 7;

Plane denoise_halved(const Plane& noisy, Rect target, const Detail& detail, Conditions conditions) {
    const Rect half = noisy.rect().over(2), even = half.times(2),
               near = target.grown(kEnergyReach).within(noisy.rect());
    const Resize enlarge{Rect::of_size(half.y.end, half.x.end), Rect::of_size(even.y.end, even.x.end), {}};
    const Plane low = Resize{enlarge.to, enlarge.from, {}}(noisy.window(even), half);
    Plane smooth = enlarge(low, near), energy(near);
    energy.pixels() = (noisy.pixels(near) - smooth.pixels()).square();
    detail.add_to(smooth, low, near, conditions);
    energy = gaussian_blur(energy, kEnergyWidth);
    // Only what is well above the noise that the halving took comes back. Of white noise, it took the most.
    const Noise noise = conditions.noise;
    const float floor = (noise.kind == NoiseKind::white ? 5 : 1) * noise.sigma * noise.sigma;
    Plane result(target);
    result.pixels() = smooth.pixels(target) + (noisy.pixels(target) - smooth.pixels(target)) *
                                                  (1 - floor / energy.pixels(target).max(floor));
    return result;
}

}  // namespace

NlmSettings Denoiser::nlm_settings(float sigma) const {
    return {patch, search, strength * std::pow(255 * sigma, power) / (255 * 255), geometric_width};
}

int Denoiser::reach() const {
    if (kind == halved) return 2 * detail->reach() + 5 + kEnergyReach;
    return kind == nlm ? nlm_settings(0).reach() : 0;
}

Plane Denoiser::operator()(Plane noisy, Rect target, Conditions conditions) const {
    const Noise noise = conditions.noise;
    if (kind == nlm && noise.sigma > 0) return nl_means(noisy, target, nlm_settings(noise.sigma));
    if (kind == halved && noise.sigma > 1e-12f) return denoise_halved(noisy, target, *detail, conditions);
    noisy.crop(target);
    return noisy;
}

int Base::reach() const {
    return kind == tv ? kTvReach + int(2 * blur.width) : kind == means ? grid.reach() : 2;
}

Plane Base::operator()(const Plane& low, Rect whole, int scale, Rect target, float sigma) const {
    if (kind == means) return patch_means(low, grid, scale, target);
    const Resize enlarge{whole, whole.times(scale), interpolation()};
    if (kind != tv) return enlarge(low, target);
    const Rect region = target.over(scale).grown(reach()).within(low.rect()), high = region.times(scale);
    const PlaneMap camera = Resize{enlarge.to, whole, blur}.between(high, region);
    Plane result = tv_reconstruct(low, enlarge(low, high), camera, std::max(tv_weight, tv_per_sigma * sigma),
                                  tv_iterations);
    result.crop(target);
    return result;
}

}  // namespace sparsesr
