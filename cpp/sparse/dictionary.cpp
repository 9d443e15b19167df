#include "sparse/dictionary.h"

#include "core/buffer.h"
#include "core/parallel.h"
#include "core/products.h"

namespace sparsesr {

int Dictionary::words() const { return ceil_div(length_, ShortProducts::kChannels); }

void Dictionary::to_words(const float* row, float norm, Vec* scratch, float* words) const {
    const int count = this->words();
    const Vec gain = norm > 1e-30f ? kLargestShort / norm : 0;
    std::fill_n(scratch + vectors() - 1, 2, Vec(0.f));
    const float* const padded = floats(scratch);
    std::copy_n(row, length_, floats(scratch));
    for (int i = 0; i < count; i += kLanes) {
        const Vec first = Vec::load(padded + i);
        if constexpr (ShortProducts::kChannels == 1)
            (first * gain).store(words + i);
        else
            same_bits<Vec>(Shorts::rounded(first, Vec::load(padded + count + i), gain)).store(words + i);
    }
}

Dictionary::Dictionary(ConstRows atoms)
    : size_(int(atoms.rows())),
      length_(int(atoms.cols())),
      norms_(atoms.rowwise().norm()),
      longest_(std::max(norms_.maxCoeff(), 1e-30f)),
      atoms_(std::size_t(size_) * vectors(), Vec(0.f)),
      panels_(std::size_t(groups()) * kGroup * 2 * words(), Vec(0.f)),
      gram_(std::size_t(round_up(size_, kSignalsAtOnce)) * groups() * kGroup) {
    const Buffer<Vec> scratch(vectors() + 1), row(vectors());
    for (int atom = 0; atom < size_; ++atom) {
        std::copy_n(atoms.row(atom).data(), length_, floats(&atoms_[std::size_t(atom) * vectors()]));
        to_words(atoms.row(atom).data(), longest_, scratch.data(), floats(row.data()));
        Vec* const panel = &panels_[std::size_t(atom / kShortLanes) * 2 * words() + atom % 2];
        for (int i = 0; i < words(); ++i)
            std::memcpy(floats(panel + 2 * i) + atom % kShortLanes / 2, floats(row.data()) + i,
                        sizeof(float));
    }
    const Eigen::VectorXf ranges = norms_ * (kGramRange / longest_);
    for (int first = 0; first < size_; first += kSignalsAtOnce) {
        cancellation_point();
        correlate(atoms.middleRows(first, std::min(kSignalsAtOnce, size_ - first)), &ranges[first],
                  &gram_[std::size_t(first) * groups() * kGroup]);
    }
}

void Dictionary::correlate(ConstRows signals, const float* ranges, Shorts* out) const {
    const int count = words(), width = groups() * kGroup, stride = vectors() * kLanes;
    const Buffer<Vec> scratch((kSignalsAtOnce + 1) * vectors() + 1);
    float* const rows = floats(&scratch[vectors() + 1]);
    float gains[kSignalsAtOnce];
    for (int i = 0; i < kSignalsAtOnce; ++i) {
        const Eigen::Index signal = std::min<Eigen::Index>(i, signals.rows() - 1);
        to_words(signals.row(signal).data(), signals.row(signal).norm(), scratch.data(), rows + i * stride);
        gains[i] = ranges[signal] / (kLargestShort * kLargestShort);
    }
    const Vec* panel = panels_.data();
    for (int column = 0; column < width; ++column) {
        ShortProducts::Sum sums[2 * kSignalsAtOnce];
        SPARSESR_UNROLL
        for (int i = 0; i < 2 * kSignalsAtOnce; ++i)
            sums[i] = ShortProducts::product(rows[i / 2 * stride], panel[i % 2]);
        panel += 2;
        for (int word = 1; word < count; ++word, panel += 2) {
            SPARSESR_UNROLL
            for (int i = 0; i < 2 * kSignalsAtOnce; ++i)
                sums[i] = ShortProducts::add(sums[i], rows[i / 2 * stride + word], panel[i % 2]);
        }
        SPARSESR_UNROLL
        for (int i = 0; i < kSignalsAtOnce; ++i)
            out[i * width + column] = Shorts::rounded(ShortProducts::value(sums[2 * i]),
                                                      ShortProducts::value(sums[2 * i + 1]), gains[i]);
    }
}

float Dictionary::likeness_to_earlier(int atom) const {
    Shorts most = Shorts::all(0);
    for (int i = 0; i < atom / kShortLanes; ++i) most = most.larger(gram(atom)[i].magnitude());
    auto last = same_bits<Shorts::Lanes>(gram(atom)[atom / kShortLanes].magnitude());
    std::fill(last.begin() + atom % kShortLanes, last.end(), std::int16_t{0});
    return float(most.larger(same_bits<Shorts>(last)).largest()) / kGramRange;
}

void Codes::append(const Codes& more) {
    for (int signal = 1; signal <= more.size(); ++signal)
        starts.push_back(entries.size() + more.starts[signal]);
    entries.insert(entries.end(), more.entries.begin(), more.entries.end());
}

}  // namespace sparsesr
