#include "patches/extract.h"

#include "core/parallel.h"
#include "patches/orientation.h"
#include "sparse/coding.h"

namespace sparsesr {
namespace {

constexpr std::size_t kBatch = 384;
/// The lasso's last atoms cost the most and add the least.
constexpr float kPatchTolerance = 0.15f;

Rect bounds(const std::vector<Corner>& corners, int size) {
    Rect all{{corners[0].y, corners[0].y}, {corners[0].x, corners[0].x}};
    for (const auto [y, x] : corners) all = all.joined({{y, y + size}, {x, x + size}});
    return all;
}

std::vector<std::vector<Corner>> classify(const PatchSettings& settings, const PatchPlanes& planes,
                                          const Plane& padded, const std::vector<Corner>& corners,
                                          Rect region, int zoom) {
    if (settings.classifier == PatchSettings::none) return {corners};
    const bool by_edges = settings.classifier == PatchSettings::edge;
    if (by_edges) zoom = settings.scale;
    const Plane edges =
        by_edges ? edge_map(planes.edges_of, region.times(zoom), settings.edge_threshold) : Plane();
    const int side = settings.grid.size * zoom;
    const Span xs{region.x.begin * zoom, region.x.end * zoom - side + 1};
    std::vector<std::vector<Corner>> by_class(settings.classes);
    Labels labels;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const auto [y, x] = corners[i];
        if (i == 0 || y != corners[i - 1].y)
            labels = by_edges ? edge_classes(edges, y * zoom, xs, side)
                              : direction_classes(padded, y * zoom, xs, side, settings.classes);
        by_class[int(labels[x * zoom - xs.begin])].push_back({y, x});
    }
    return by_class;
}

Matrix features_at(const Gradients& gradients, const std::vector<Corner>& corners, int zoom, int side) {
    Matrix features(corners.size(), side * side * Gradients::kFilters);
    for (int i = 0; i < features.rows(); ++i)
        gradients.copy_patch(corners[i].y * zoom, corners[i].x * zoom, side, features.row(i).data());
    return features;
}

}  // namespace

Codes PatchSettings::code(const Dictionary& dictionary, ConstRows signals) const {
    return coder == lasso ? sparsesr::lasso(dictionary, signals, alpha, kPatchTolerance)
                          : sparsesr::omp(dictionary, signals, sparsity);
}

void extract_patches(const PatchSettings& settings, const PatchPlanes& planes,
                     const std::vector<Corner>& corners, const Projection& projection,
                     const std::function<void(PatchBatch&)>& visit) {
    if (corners.empty()) return;
    const Rect region = bounds(corners, settings.grid.size);
    const int zoom = settings.features == PatchSettings::of_base ? settings.scale : 1;
    const int side = settings.grid.size * zoom, length = side * side * Gradients::kFilters;
    const Plane padded = (settings.features == PatchSettings::of_base ? planes.base : planes.low)
                             .window(region.times(zoom).grown(Gradients::kReach));
    const Gradients gradients(padded, region.times(zoom));
    const std::vector<std::vector<Corner>> by_class =
        classify(settings, planes, padded, corners, region, zoom);

    const float least_energy = std::max(settings.flat * settings.flat, 1e-12f) * float(length);
    for (int label = 0; label < settings.classes; ++label) {
        for (auto next = by_class[label].begin(); next != by_class[label].end();) {
            cancellation_point();
            PatchBatch batch{label, {}, {}, {}};
            for (; next != by_class[label].end() && batch.corners.size() < kBatch; ++next)
                if (gradients.exceeds(next->y * zoom, next->x * zoom, side, least_energy))
                    batch.corners.push_back(*next);
            if (batch.corners.empty()) continue;
            batch.features = projection.empty() ? features_at(gradients, batch.corners, zoom, side)
                                                : projection(padded, batch.corners, zoom);
            batch.norms = batch.features.rowwise().norm().cwiseMax(1e-12f);
            for (int i = 0; i < batch.norms.size(); ++i) batch.features.row(i) *= 1 / batch.norms[i];
            visit(batch);
        }
    }
}

}  // namespace sparsesr
