#include "sparse/learning.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "core/random.h"
#include "sparse/coding.h"

namespace sparsesr {
namespace {

/// Random signals as atoms, with random directions where there are too few.
Matrix initial_atoms(ConstRows signals, int count, Random& random) {
    Matrix atoms(count, signals.cols());
    int filled = 0;
    for (const int signal : random.permutation(int(signals.rows())))
        if (filled < count && signals.row(signal).squaredNorm() > 1e-30f)
            atoms.row(filled++) = signals.row(signal);
    for (; filled < count; ++filled)
        for (float& value : atoms.row(filled)) value = random.normal();
    return atoms.rowwise().normalized();
}

struct Use {
    int signal;
    float code;
};

/// Refits one atom to what the others leave of the signals that use it. Returns its codes' energy.
float refit_atom(Eigen::Ref<RowVector> atom, const std::vector<Use>& uses, Matrix& residuals) {
    RowVector fitted = RowVector::Zero(atom.size());
    float energy = 0;
    for (const auto [signal, code] : uses) {
        fitted += code * residuals.row(signal);
        energy += code * code;
    }
    fitted += energy * atom;
    if (!(fitted.squaredNorm() > 1e-30f)) return 0;
    fitted.normalize();
    const float overlap = fitted.dot(atom);
    for (const auto [signal, code] : uses) {
        const float new_code = residuals.row(signal).dot(fitted) + code * overlap;
        residuals.row(signal) += code * atom - new_code * fitted;
    }
    atom = fitted;
    return energy;
}

/// Replaces atoms that are hardly used, or that repeat another, by what is worst represented.
void renew_atoms(Matrix& atoms, const Dictionary& before, const std::vector<float>& energies,
                 const Matrix& residuals) {
    const Eigen::VectorXf errors = residuals.rowwise().squaredNorm();
    std::vector<int> worst(errors.size());
    std::iota(worst.begin(), worst.end(), 0);
    const auto count = std::min<std::ptrdiff_t>(atoms.rows(), errors.size());
    std::partial_sort(worst.begin(), worst.begin() + count, worst.end(),
                      [&](int a, int b) { return std::pair(errors[a], b) > std::pair(errors[b], a); });
    std::ptrdiff_t used = 0;
    for (int atom = 0; atom < atoms.rows() && used < count; ++atom) {
        const bool repeats = before.likeness_to_earlier(atom) > 0.995f;
        const float gain = errors[worst[used]];
        if ((repeats || energies[atom] < gain) && gain > 1e-30f)
            atoms.row(atom) = residuals.row(worst[used++]).normalized();
    }
}

/// One iteration of K-SVD. Returns its error.
float improve(Matrix& atoms, ConstRows signals, int sparsity, bool renews, Random& random) {
    const Dictionary dictionary(atoms);
    const Codes codes = omp(dictionary, signals, sparsity);
    Matrix residuals = signals;
    std::vector<std::vector<Use>> uses(atoms.rows());
    for (auto& list : uses) list.reserve(2 * codes.entries.size() / uses.size());
    for (int signal = 0; signal < codes.size(); ++signal) {
        for (const auto [atom, code] : codes[signal]) {
            residuals.row(signal) -= code * atoms.row(atom);
            uses[atom].push_back({signal, code});
        }
    }
    std::vector<float> energies(atoms.rows());
    for (const int atom : random.permutation(int(atoms.rows()))) {
        cancellation_point();
        energies[atom] = refit_atom(atoms.row(atom), uses[atom], residuals);
    }
    if (renews) renew_atoms(atoms, dictionary, energies, residuals);
    return float(
        std::sqrt(residuals.rowwise().squaredNorm().cast<double>().sum() / double(residuals.size())));
}

}  // namespace

Learned ksvd(ConstRows signals, int atoms, int sparsity, int iterations, std::uint64_t seed) {
    constexpr int kParts = 4, kLeastSignalsAnAtom = 10;
    Random random(seed);
    Learned learned{initial_atoms(signals, atoms, random), {}};
    // While the atoms are poor, a part of the signals moves them as far as all would.
    const Eigen::Index part = signals.rows() / kParts;
    for (int round = 0; round < 2 * kParts && part >= kLeastSignalsAnAtom * atoms; ++round) {
        const Eigen::OuterStride<> stride(kParts * signals.outerStride());
        improve(learned.dictionary,
                Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(signals.row(round % kParts).data(), part,
                                                                  signals.cols(), stride),
                sparsity, true, random);
    }
    for (int left = iterations; left--;)
        learned.errors.push_back(improve(learned.dictionary, signals, sparsity, left > 0, random));
    return learned;
}

Learned learn_dictionary(ConstRows signals, int atoms, float alpha, int iterations, std::uint64_t seed) {
    constexpr int kBatch = 576;
    Random random(seed);
    Learned learned{initial_atoms(signals, atoms, random), {}};
    Matrix& dictionary = learned.dictionary;
    Matrix code_moments = Matrix::Zero(atoms, atoms), cross_moments = Matrix::Zero(atoms, signals.cols());
    int batches = 0;
    for (int iteration = 0; iteration < iterations; ++iteration) {
        const std::vector<int> order = random.permutation(int(signals.rows()));
        double objective = 0;
        for (std::size_t first = 0; first < order.size(); first += kBatch) {
            Matrix batch(std::min<std::size_t>(kBatch, order.size() - first), signals.cols());
            for (int i = 0; i < batch.rows(); ++i) batch.row(i) = signals.row(order[first + i]);
            const Codes codes = lasso(Dictionary(dictionary), batch, alpha, kLassoTolerance);
            // Early batches were coded with poor atoms, so they fade.
            const float kept = std::pow(1 - 1 / float(++batches + 8), 12.f);
            code_moments *= kept;
            cross_moments *= kept;
            add_moments(codes, batch, code_moments, cross_moments);
            for (int i = 0; i < batch.rows(); ++i) {
                for (const auto [atom, code] : codes[i]) {
                    batch.row(i) -= code * dictionary.row(atom);
                    objective += alpha * std::abs(code);
                }
            }
            objective += batch.squaredNorm() / 2;
            for (int atom = 0; atom < atoms; ++atom) {
                const float use = code_moments(atom, atom);
                RowVector fitted = batch.row(random.below(batch.rows()));
                if (use > 0)
                    fitted = cross_moments.row(atom) - code_moments.row(atom) * dictionary +
                             use * dictionary.row(atom);
                if (fitted.squaredNorm() > 1e-30f) dictionary.row(atom) = fitted.normalized();
            }
        }
        learned.errors.push_back(float(objective / double(std::max<std::size_t>(order.size(), 1))));
    }
    return learned;
}

}  // namespace sparsesr
