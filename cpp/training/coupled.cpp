#include "training/coupled.h"

#include <stdexcept>

#include "core/parallel.h"
#include "sparse/learning.h"
#include "training/degrade.h"

namespace sparsesr {
namespace {

/// Fainter patches hold mostly rounding, and would waste atoms.
constexpr float kFaint = 0.006f;

}  // namespace

void CoupledTrainer::visit_patches(const Projection& projection, int level, double count, float flat,
                                   std::uint64_t stream, const CoupledDictionaries* earlier,
                                   const Visit& visit) const {
    const int scale = patches_.scale, size = patches_.grid.size, side = patches_.high_side();
    PatchSettings patches = patches_;
    patches.flat = std::max(patches.flat, flat);
    double places = 0;
    for (const Plane& image : images_) places += image.rect().area() / (scale * scale);
    // Each round sees the images turned and shifted anew.
    const int rounds = std::clamp(int(std::ceil(count / places)), 1, 8);
    for (std::size_t turn = 0; turn < rounds * images_.size(); ++turn) {
        cancellation_point();
        Random random(settings_.seed + stream, turn);
        const Plane& image = images_[turn % images_.size()];
        const Plane truth = random_crop(image, std::max(image.height() / scale - 1, size) * scale,
                                        std::max(image.width() / scale - 1, size) * scale, random);
        const Rect whole = truth.rect().over(scale);
        const Noise noise{settings_.sigmas[level < 0 ? random.below(settings_.sigmas.size()) : level]};
        Plane low = Resize{truth.rect(), whole, base_.blur}(truth, whole);
        add_noise(low, noise, random);
        quantise(low);
        low = denoise_(std::move(low), whole, {noise});
        const Plane base = base_(low, whole, scale, truth.rect(), noise.sigma);
        Plane so_far = base.copy();
        if (earlier) earlier->add_detail(low, so_far, truth.rect(), noise.sigma);

        std::vector<Corner> corners;
        for (int y = 0; y + size <= whole.height(); ++y)
            for (int x = 0; x + size <= whole.width(); ++x)
                if (random.chance(float(count / places / rounds))) corners.push_back({y, x});
        extract_patches(patches, {low, base, settings_.classifies_truth ? truth : base}, corners, projection,
                        [&](PatchBatch& batch) {
                            Matrix details(batch.corners.size(), side * side);
                            for (int i = 0; i < details.rows(); ++i) {
                                const auto [y, x] = batch.corners[i];
                                const Rect square{{y, y + size}, {x, x + size}};
                                auto detail = Matrix::Map(details.row(i).data(), side, side).array();
                                detail = truth.pixels(square.times(scale));
                                if (base_.kind == Base::means && !earlier)
                                    detail -= low.pixels(square).mean();
                                else
                                    detail -= so_far.pixels(square.times(scale));
                                detail /= batch.norms[i];
                            }
                            visit(batch, details);
                        });
    }
}

Matrix CoupledTrainer::learn_projection() const {
    Matrix moments;
    visit_patches({}, -1, 100'000, kFaint, 1, nullptr, [&](PatchBatch& batch, const Matrix&) {
        if (!moments.size()) moments.setZero(batch.features.cols(), batch.features.cols());
        moments += inner_products(batch.features, batch.features);
    });
    if (!moments.size()) throw std::invalid_argument("the images hold too little detail to learn from.");
    return eigenvectors(moments).topRows(settings_.components);
}

void CoupledTrainer::draw_pairs(const Projection& projection) {
    signals_.assign(patches_.classes, {});
    feature_length_ = 0;
    std::vector<std::size_t> seen(patches_.classes);
    const std::size_t pairs = settings_.pairs;
    Random random(settings_.seed, 2);
    visit_patches(projection, -1, 3.0 * double(pairs) * patches_.classes, kFaint, 2, nullptr,
                  [&](PatchBatch& batch, const Matrix& details) {
                      Matrix& kept = signals_[batch.label];
                      feature_length_ = batch.features.cols();
                      if (!kept.size())
                          kept.resize(pairs, feature_length_ + (settings_.is_joint ? details.cols() : 0));
                      for (int i = 0; i < details.rows(); ++i) {
                          // A reservoir: each patch seen so far is as likely to be in it.
                          const std::size_t number = seen[batch.label]++,
                                            row = number < pairs ? number : random.bits() % (number + 1);
                          if (row >= pairs) continue;
                          kept.row(row).head(feature_length_) = batch.features.row(i);
                          if (settings_.is_joint)
                              kept.row(row).tail(details.cols()) =
                                  detail_weight(feature_length_) * details.row(i);
                          // OMP does not care about length, so strong patches can count for more.
                          if (patches_.coder == PatchSettings::omp)
                              kept.row(row) *= std::sqrt(batch.norms[i]);
                      }
                  });
    if (!feature_length_) throw std::invalid_argument("the images hold too little detail to learn from.");
    const Eigen::Index length =
        feature_length_ + (settings_.is_joint ? patches_.high_side() * patches_.high_side() : 0);
    for (int label = 0; label < patches_.classes; ++label)
        signals_[label].conservativeResize(std::min(seen[label], pairs), length);
}

CoupledTrainer::Pair CoupledTrainer::learn_class(int label) const {
    const Matrix& signals = signals_[label];
    const int iterations = signals.rows() ? settings_.iterations : 0;
    const std::uint64_t seed = settings_.seed + label;
    Learned learned = patches_.coder == PatchSettings::omp
                          ? ksvd(signals, settings_.atoms, patches_.sparsity, iterations, seed)
                          : learn_dictionary(signals, settings_.atoms, patches_.alpha, iterations, seed);
    Matrix& atoms = learned.dictionary;
    for (auto atom : atoms.rowwise()) atom /= std::max(atom.head(feature_length_).norm(), 0.1f);
    // A class with fewer patches than atoms has random ones, which must add no detail.
    const float weight = signals.rows() < settings_.atoms ? 0 : 1 / detail_weight(feature_length_);
    return {atoms.leftCols(feature_length_), weight * atoms.rightCols(atoms.cols() - feature_length_)};
}

Matrix CoupledTrainer::refit(const Projection& projection, const Matrix& low, const Matrix& earlier,
                             int level, int round) const {
    using Sums = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const int atoms = settings_.atoms, classes = patches_.classes,
              length = patches_.high_side() * patches_.high_side();
    CoupledDictionaries model{patches_, projection, {}, {settings_.sigmas[level]}, earlier};
    for (int label = 0; label < classes; ++label)
        model.low.emplace_back(low.middleRows(label * atoms, atoms));
    std::vector<Sums> code_moments(classes, Sums::Zero(atoms, atoms)),
        cross_moments(classes, Sums::Zero(atoms, length));
    visit_patches(projection, level, 5.0 * settings_.pairs * classes, 0, 3 + level + 8 * round,
                  earlier.size() ? &model : nullptr, [&](PatchBatch& batch, const Matrix& details) {
                      Codes codes = patches_.code(model.low[batch.label], batch.features);
                      // Between the true error, which a few strong edges would rule, and equal weights.
                      const Eigen::VectorXf weights = batch.norms.cwiseSqrt();
                      for (int i = 0; i < codes.size(); ++i)
                          for (std::size_t entry = codes.starts[i]; entry < codes.starts[i + 1]; ++entry)
                              codes.entries[entry].value *= weights[i];
                      add_moments(codes, Matrix(weights.asDiagonal() * details), code_moments[batch.label],
                                  cross_moments[batch.label]);
                  });
    Matrix high(classes * atoms, length);
    parallel_for(classes, [&](std::size_t label) {
        code_moments[label].diagonal().array() += settings_.ridge;
        high.middleRows(label * atoms, atoms) = solve(code_moments[label], cross_moments[label]);
    });
    return earlier.size() ? Matrix(earlier + high) : high;
}

}  // namespace sparsesr
