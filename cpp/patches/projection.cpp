#include "patches/projection.h"

namespace sparsesr {

Projection::Projection(ConstRows components) : count_(int(components.rows())) {
    if (empty()) return;
    const int side = int(std::lround(std::sqrt(components.cols() / Gradients::kFilters)));
    const Rect patch = Rect::of_size(side, side), near = Rect::of_size(1, 1).grown(Gradients::kReach);
    const Plane spot = Plane::zeros(near.grown(Gradients::kReach));
    *spot.at(0, 0) = 1;
    const Gradients response(spot, near);
    std::vector<Eigen::VectorXf> folded;
    for (int y = -Gradients::kReach; y < side + Gradients::kReach; ++y) {
        for (int x = -Gradients::kReach; x < side + Gradients::kReach; ++x) {
            Eigen::VectorXf weights = Eigen::VectorXf::Zero(round_up(count_, kBlock));
            const Rect reached = Rect{{y, y + 1}, {x, x + 1}}.grown(Gradients::kReach).within(patch);
            for (int v = reached.y.begin; v < reached.y.end; ++v)
                for (int u = reached.x.begin; u < reached.x.end; ++u)
                    for (int filter = 0; filter < Gradients::kFilters; ++filter)
                        if (const float tap = response.at(v - y, u - x)[filter]; tap != 0)
                            weights.head(count_) +=
                                tap * components.col((v * side + u) * Gradients::kFilters + filter);
            if (weights.isZero(0)) continue;
            taps_.push_back({y, x});
            folded.push_back(std::move(weights));
        }
    }
    for (int first = 0; first < count_; first += kBlock)
        for (const Eigen::VectorXf& weights : folded)
            for (int i = 0; i < kBlock; i += kLanes) weights_.push_back(Vec::load(&weights[first + i]));
}

Matrix Projection::operator()(const Plane& plane, const std::vector<Corner>& corners, int zoom) const {
    constexpr int kPatches = 12 / kVectors;
    std::vector<std::ptrdiff_t> offsets;
    for (const auto [y, x] : taps_) offsets.push_back(y * plane.stride() + x);
    const int patches = int(corners.size());
    Matrix result(patches, count_);
    for (int first = 0; first < patches; first += kPatches) {
        const float* pixels[kPatches];
        for (int i = 0; i < kPatches; ++i) {
            const Corner corner = corners[std::min(first + i, patches - 1)];
            pixels[i] = plane.at(corner.y * zoom, corner.x * zoom);
        }
        const Vec* weights = weights_.data();
        for (int component = 0; component < count_; component += kBlock) {
            Vec sums[kPatches * kVectors];
            SPARSESR_UNROLL
            for (int i = 0; i < kPatches * kVectors; ++i) sums[i] = 0.f;
            for (const std::ptrdiff_t offset : offsets) {
                SPARSESR_UNROLL
                for (int i = 0; i < kPatches * kVectors; ++i)
                    sums[i] = mul_add(pixels[i % kPatches][offset], weights[i / kPatches], sums[i]);
                weights += kVectors;
            }
            float values[kPatches][kBlock];
            SPARSESR_UNROLL
            for (int i = 0; i < kPatches * kVectors; ++i)
                sums[i].store(&values[i % kPatches][i / kPatches * kLanes]);
            for (int i = 0; i < std::min(kPatches, patches - first); ++i)
                std::copy_n(values[i], std::min(kBlock, count_ - component), &result(first + i, component));
        }
    }
    return result;
}

}  // namespace sparsesr
