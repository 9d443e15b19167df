#pragma once

#include "core/random.h"
#include "pipeline/stages.h"

namespace sparsesr {

struct CoupledSettings {
    int atoms, components, pairs, iterations;
    /// Learn Dₗ and Dₕ together, on features and detail side by side.
    bool is_joint;
    /// Class a patch by the true image's edges, which enlarging cannot see.
    bool classifies_truth;
    float ridge;
    std::vector<float> sigmas;
    std::uint64_t seed;
};

/// Trains coupled dictionaries on pairs that are made by the pipeline's own stages: each image is shrunk by
/// the camera, given noise, denoised and enlarged, and the detail is what the base then lacks.
/// The steps are separate, so that the caller can keep each result.
class CoupledTrainer {
public:
    CoupledTrainer(PatchSettings patches, CoupledSettings settings, Denoiser denoise, Base base)
        : patches_(patches), settings_(std::move(settings)), denoise_(denoise), base_(base) {}

    void add_image(Plane image) { images_.push_back(std::move(image)); }

    /// The leading principal components of the features, as rows.
    Matrix learn_projection() const;
    /// Draws each class's pairs, at all noise levels.
    void draw_pairs(const Projection& projection);

    struct Pair {
        /// `high` is empty unless the training is joint.
        Matrix low, high;
    };
    Pair learn_class(int label) const;

    /// Dₕ of all classes for one noise level, by ridge regression on the codes that Dₗ alone gives.
    /// Given an `earlier` Dₕ, it fits what that still lacks once its patches are averaged, and returns the
    /// sum. Averaging weakens each patch, which a fit to single patches cannot know.
    Matrix refit(const Projection& projection, const Matrix& low, const Matrix& earlier, int level,
                 int round) const;

private:
    using Visit = std::function<void(PatchBatch&, const Matrix& details)>;
    /// About `count` patches over all images, at one noise level or, for −1, at random ones.
    /// Their details are what the base lacks, after `earlier` has added its own.
    void visit_patches(const Projection& projection, int level, double count, float flat,
                       std::uint64_t stream, const CoupledDictionaries* earlier, const Visit& visit) const;
    /// What balances the two halves of a joint signal.
    float detail_weight(Eigen::Index features) const {
        return std::sqrt(float(features)) / float(patches_.high_side());
    }

    PatchSettings patches_;
    CoupledSettings settings_;
    Denoiser denoise_;
    Base base_;
    std::vector<Plane> images_;
    std::vector<Matrix> signals_;
    Eigen::Index feature_length_ = 0;
};

}  // namespace sparsesr
