#pragma once

#include <vector>

#include "core/matrix.h"
#include "core/simd.h"

namespace sparsesr {

/// Atoms, with the Gram matrix that the coders work on.
class Dictionary {
public:
    /// Correlations are padded with zeros to a multiple of this.
    static constexpr int kPadding = 64;
    static constexpr int kSignalsAtOnce = 6;

    explicit Dictionary(Matrix atoms);

    const Matrix& atoms() const { return atoms_; }
    int size() const { return int(atoms_.rows()); }
    int padded_size() const { return int(gram_.cols()); }
    const float* gram(int atom) const { return gram_.row(atom).data(); }
    /// Writes signals·atomsᵀ, padded, for up to kSignalsAtOnce signals; `out` has room for that many rows.
    /// A general product would pack the atoms anew each time, and needs blocks that overflow the cache.
    void correlate(ConstRows signals, float* out) const;

private:
    Matrix atoms_, gram_;
    /// As [panel][element][two vectors of atoms].
    std::vector<Vec> panels_;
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
