#pragma once

#include <functional>

#include "patches/grid.h"
#include "patches/projection.h"
#include "sparse/dictionary.h"

namespace sparsesr {

struct PatchSettings {
    enum Features { of_input, of_base };
    enum Classifier { none, direction, edge };
    enum Coder { lasso, omp };

    int scale;
    PatchGrid grid;
    Features features;
    Classifier classifier;
    int classes;
    float edge_threshold;
    Coder coder;
    float alpha;
    int sparsity;
    /// Patches whose features have a lower root mean square are left out.
    float flat;

    int high_side() const { return grid.size * scale; }
    /// How many input pixels beyond a region its patches and their filters read.
    int reach() const { return grid.reach() + 2; }
    bool reads_base() const { return features == of_base || classifier == edge; }
    Codes code(const Dictionary& dictionary, ConstRows signals) const;
};

/// Patches of one class. Their features have unit length; `norms` holds what they had.
struct PatchBatch {
    int label;
    std::vector<Corner> corners;
    Matrix features;
    Eigen::VectorXf norms;
};

/// The planes that patches are read from. `edges_of` is the base, except in one paper's training.
struct PatchPlanes {
    const Plane &low, &base, &edges_of;
};

/// Visits the patches at `corners`, class by class; training and enlarging both read patches through this.
void extract_patches(const PatchSettings& settings, const PatchPlanes& planes,
                     const std::vector<Corner>& corners, const Projection& projection,
                     const std::function<void(PatchBatch&)>& visit);

}  // namespace sparsesr
