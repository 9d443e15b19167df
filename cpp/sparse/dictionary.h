#pragma once

#include <vector>

#include "core/matrix.h"
#include "core/shorts.h"

namespace sparsesr {

/// Atoms, with what the coders need to screen all of them at once in 16 bits.
class Dictionary {
public:
    /// Rough correlations come in whole groups of this many vectors, padded with zeros.
    static constexpr int kGroup = std::min(8, 128 / kShortLanes);
    static constexpr int kSignalsAtOnce = 6;
    /// What stands for the largest possible correlation with a signal, and with an atom.
    static constexpr float kSignalRange = 4096, kGramRange = 30000;

    explicit Dictionary(ConstRows atoms);

    int size() const { return size_; }
    int length() const { return length_; }
    /// An atom, padded with zeros to vectors().
    const Vec* atom(int index) const { return &atoms_[std::size_t(index) * vectors()]; }
    auto in_double(int index) const { return RowVector::Map(floats(atom(index)), length_).cast<double>(); }
    int vectors() const { return ceil_div(length_, kLanes); }
    /// out[i] = atom(which[i]) · vector. `out` has room for a multiple of 4.
    SPARSESR_INLINE void inner_products(const Vec* vector, const int* which, int count, float* out) const {
        for (int first = 0; first < count; first += 4) {
            const Vec* rows[4];
            Vec totals[4];
            SPARSESR_UNROLL
            for (int i = 0; i < 4; ++i)
                totals[i] = *(rows[i] = atom(which[std::min(first + i, count - 1)])) * vector[0];
            for (int at = 1, end = vectors(); at < end; ++at) {
                SPARSESR_UNROLL
                for (int i = 0; i < 4; ++i) totals[i] = mul_add(rows[i][at], vector[at], totals[i]);
            }
            store_sums(totals, out + first);
        }
    }
    float norm(int index) const { return norms_[index]; }
    /// The largest norm of an atom.
    float longest() const { return longest_; }

    int groups() const { return ceil_div(size_, kGroup * kShortLanes); }
    /// An atom's rough correlations with all atoms.
    const Shorts* gram(int atom) const { return &gram_[std::size_t(atom) * groups() * kGroup]; }
    /// The largest of them in size with an earlier atom, over longest()².
    float likeness_to_earlier(int atom) const;
    /// Writes the rough correlations of up to kSignalsAtOnce signals; `out` has room for that many rows.
    /// Each is `ranges[i]` times the correlation over its bound, ‖signal‖ · longest(), to within error().
    void correlate(ConstRows signals, const float* ranges, Shorts* out) const;
    float error(float range) const { return 0.6f + range * (std::sqrt(float(length_)) + 1) / kLargestShort; }

private:
    int words() const;
    /// Scales a row to 16 bits, as words of the products' operands. `scratch` holds vectors() + 1.
    void to_words(const float* row, float norm, Vec* scratch, float* words) const;

    int size_, length_;
    Eigen::VectorXf norms_;
    float longest_;
    std::vector<Vec> atoms_;
    /// As [panel][word][the even atoms, the odd ones].
    std::vector<Vec> panels_;
    std::vector<Shorts> gram_;
};

/// Sparse codes, in compressed rows.
struct Codes {
    struct Entry {
        int atom;
        float value;
    };
    struct Row {
        const Entry *first, *last;
        const Entry* begin() const { return first; }
        const Entry* end() const { return last; }
    };

    std::vector<Entry> entries;
    std::vector<std::size_t> starts{0};

    int size() const { return int(starts.size()) - 1; }
    Row operator[](int signal) const {
        return {entries.data() + starts[signal], entries.data() + starts[signal + 1]};
    }
    void append(const Codes& more);
};

}  // namespace sparsesr
