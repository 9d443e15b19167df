#include "patches/reconstruct.h"

namespace sparsesr {

void CoupledDictionaries::add_detail(const Plane& input, Plane& base, Rect target, float sigma) const {
    const int upper = int(std::lower_bound(sigmas.begin(), sigmas.end() - 1, sigma) - sigmas.begin());
    const int lower = std::max(upper - 1, 0), atoms = low[0].size();
    const float share = upper ? std::min((sigma - sigmas[lower]) / (sigmas[upper] - sigmas[lower]), 1.f) : 1;

    const Rect region = target.over(settings.scale);
    std::vector<Corner> corners;
    const std::vector<int> columns = settings.grid.corners(region.x);
    for (const int y : settings.grid.corners(region.y))
        for (const int x : columns) corners.push_back({y, x});

    // Dₕ outgrows the cache, so its atoms are fetched a few patches early.
    constexpr int kAhead = 3;
    Overlap overlap(settings.grid, settings.scale, region);
    RowVector patch(high.cols());
    extract_patches(settings, {input, base, base}, corners, projection, [&](PatchBatch& batch) {
        const Codes codes = settings.code(low[batch.label], batch.features);
        const auto atom_at = [&](int level, int atom) {
            return high.row((level * settings.classes + batch.label) * atoms + atom);
        };
        for (int i = 0; i < codes.size(); ++i) {
            if (i + kAhead < codes.size())
                for (const auto [atom, code] : codes[i + kAhead])
                    prefetch(atom_at(upper, atom).data(), high.cols());
            patch.setZero();
            for (const auto [atom, code] : codes[i]) {
                const float weight = code * batch.norms[i];
                patch += weight * share * atom_at(upper, atom);
                if (share < 1) patch += weight * (1 - share) * atom_at(lower, atom);
            }
            overlap.add(batch.corners[i].y, batch.corners[i].x, patch.data());
        }
    });
    overlap.add_average_to(base, target);
}

}  // namespace sparsesr
