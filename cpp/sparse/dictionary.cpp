#include "sparse/dictionary.h"

#include "core/simd.h"

namespace sparsesr {

Dictionary::Dictionary(Matrix atoms)
    : atoms_(std::move(atoms)), transposed_(Matrix::Zero(atoms_.cols(), round_up(size(), kPadding))) {
    transposed_.leftCols(size()) = atoms_.transpose();
    gram_ = correlate(atoms_);
}

void Codes::append(const Codes& more) {
    for (int signal = 1; signal <= more.size(); ++signal)
        starts.push_back(entries.size() + more.starts[signal]);
    entries.insert(entries.end(), more.entries.begin(), more.entries.end());
}

}  // namespace sparsesr
