#include "sparse/dictionary.h"

#include "core/parallel.h"

namespace sparsesr {

Dictionary::Dictionary(Matrix atoms)
    : atoms_(std::move(atoms)),
      gram_(round_up(size(), kSignalsAtOnce), round_up(size(), kPadding)),
      panels_(padded_size() / kLanes * atoms_.cols(), Vec(0.f)) {
    constexpr int kPanel = 2 * kLanes;
    for (int atom = 0; atom < size(); ++atom)
        for (Eigen::Index i = 0; i < atoms_.cols(); ++i)
            floats(panels_.data())[(atom / kPanel * atoms_.cols() + i) * kPanel + atom % kPanel] =
                atoms_(atom, i);
    for (int first = 0; first < size(); first += kSignalsAtOnce) {
        cancellation_point();
        correlate(atoms_.middleRows(first, std::min(kSignalsAtOnce, size() - first)),
                  gram_.row(first).data());
    }
}

void Dictionary::correlate(ConstRows signals, float* out) const {
    const float* rows[kSignalsAtOnce];
    for (int i = 0; i < kSignalsAtOnce; ++i)
        rows[i] = signals.row(std::min<Eigen::Index>(i, signals.rows() - 1)).data();
    const Eigen::Index length = atoms_.cols(), width = padded_size();
    const Vec* panel = panels_.data();
    for (Eigen::Index first = 0; first < width; first += 2 * kLanes) {
        Vec sums[2 * kSignalsAtOnce];
        SPARSESR_UNROLL
        for (int i = 0; i < 2 * kSignalsAtOnce; ++i) sums[i] = 0.f;
        Eigen::Index element = 0;
        do {
            SPARSESR_UNROLL
            for (int i = 0; i < 2 * kSignalsAtOnce; ++i)
                sums[i] = mul_add(rows[i / 2][element], panel[i % 2], sums[i]);
            panel += 2;
        } while (++element < length);
        SPARSESR_UNROLL
        for (int i = 0; i < 2 * kSignalsAtOnce; ++i)
            sums[i].store(out + i / 2 * width + first + i % 2 * kLanes);
    }
}

void Codes::append(const Codes& more) {
    for (int signal = 1; signal <= more.size(); ++signal)
        starts.push_back(entries.size() + more.starts[signal]);
    entries.insert(entries.end(), more.entries.begin(), more.entries.end());
}

}  // namespace sparsesr
