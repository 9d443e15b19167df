#include "patches/extract.h"

#include "core/parallel.h"
#include "patches/orientation.h"
#include "sparse/coding.h"

namespace sparsesr {
namespace {

constexpr std::size_t kBatch = 192;
/// The lasso's last atoms cost the most and add the least.
constexpr float kPatchTolerance = 0.15f;

Rect bounds(const std::vector<Corner>& corners, int size) {
    Rect all{{corners[0].y, corners[0].y}, {corners[0].x, corners[0].x}};
    for (const auto [y, x] : corners) all = all.joined({{y, y + size}, {x, x + size}});
    return all;
}

}  // namespace

Codes PatchSettings::code(const Dictionary& dictionary, ConstRows signals) const {
    return coder == lasso ? sparsesr::lasso(dictionary, signals, alpha, kPatchTolerance)
                          : sparsesr::omp(dictionary, signals, sparsity);
}

void extract_patches(const PatchSettings& settings, const PatchPlanes& planes,
                     const std::vector<Corner>& corners, const Matrix& projection,
                     const std::function<void(PatchBatch&)>& visit) {
    if (corners.empty()) return;
    const Rect region = bounds(corners, settings.grid.size);
    const int scale = settings.scale, zoom = settings.features == PatchSettings::of_base ? scale : 1;
    const int side = settings.grid.size * zoom, length = side * side * Gradients::kFilters;
    const Gradients gradients(settings.features == PatchSettings::of_base ? planes.base : planes.low,
                              region.times(zoom));
    Plane edges;
    if (settings.classifier == PatchSettings::edge)
        edges = edge_map(planes.edges_of, region.times(scale), settings.edge_threshold);

    std::vector<std::vector<Corner>> by_class(settings.classes);
    for (const auto [y, x] : corners) {
        int label = 0;
        if (settings.classifier == PatchSettings::direction)
            label = direction_class(gradients, y * zoom, x * zoom, side, settings.classes);
        if (settings.classifier == PatchSettings::edge)
            label = edge_class(edges, y * scale, x * scale, settings.high_side());
        by_class[label].push_back({y, x});
    }

    const float least_energy = std::max(settings.flat * settings.flat, 1e-12f) * float(length);
    Matrix raw(kBatch, length);
    for (int label = 0; label < settings.classes; ++label) {
        for (auto next = by_class[label].begin(); next != by_class[label].end();) {
            cancellation_point();
            PatchBatch batch{label, {}, {}, {}};
            for (; next != by_class[label].end() && batch.corners.size() < kBatch; ++next) {
                auto row = raw.row(batch.corners.size());
                gradients.copy_patch(next->y * zoom, next->x * zoom, side, row.data());
                if (row.squaredNorm() > least_energy) batch.corners.push_back(*next);
            }
            if (batch.corners.empty()) continue;
            const auto filled = raw.topRows(batch.corners.size());
            batch.features = projection.size() ? product(filled, projection) : Matrix(filled);
            batch.norms = batch.features.rowwise().norm().cwiseMax(1e-12f);
            for (int i = 0; i < batch.norms.size(); ++i) batch.features.row(i) *= 1 / batch.norms[i];
            visit(batch);
        }
    }
}

}  // namespace sparsesr
