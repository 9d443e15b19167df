#include "sparse/coding.h"

#include "core/buffer.h"
#include "core/parallel.h"
#include "core/simd.h"

namespace sparsesr {
namespace {

constexpr int kSignalsABlock = 96;
/// An atom this close to the span of the others adds nothing that float32 can resolve.
constexpr double kDependent = 1e-6;

/// The atoms that one signal uses, their codes, and the inverse of their Gram matrix.
class ActiveSet {
public:
    struct Candidate {
        int atom;
        float correlation;
    };

    ActiveSet(const Dictionary& dictionary, int capacity)
        : dictionary_(dictionary),
          stride_(round_up(capacity + 1, 4)),
          atoms_(stride_),
          codes_(stride_),
          rows_(stride_),
          projection_(stride_),
          inverse_(std::size_t(stride_) * stride_),
          correlations_(dictionary.padded_size()),
          peaks_(dictionary.padded_size() / kGroupWidth) {}

    int size() const { return size_; }
    float code(int slot) const { return codes_[slot]; }
    double projection(int slot) const { return projection_[slot]; }
    bool holds(int atom) const {
        return std::find(atoms_.data(), atoms_.data() + size_, atom) != atoms_.data() + size_;
    }

    /// The atom that correlates most with the residual, given the signal's own correlations.
    Candidate strongest(const float* initial) {
        const int groups = dictionary_.padded_size() / kGroupWidth, size = size_;
        float* const correlations = correlations_.data();
        const float *const *rows = rows_.data(), *codes = codes_.data();
        Vec overall = 0.f;
        for (int group = 0; group < groups; ++group) {
            const int first = group * kGroupWidth;
            Vec value[kGroup];
            SPARSESR_UNROLL
            for (int i = 0; i < kGroup; ++i) value[i] = Vec::load(initial + first + i * kLanes);
            for (int slot = 0; slot < size; ++slot) {
                const Vec code = -codes[slot];
                SPARSESR_UNROLL
                for (int i = 0; i < kGroup; ++i)
                    value[i] = mul_add(code, Vec::load(rows[slot] + first + i * kLanes), value[i]);
            }
            Vec peak = 0.f;
            SPARSESR_UNROLL
            for (int i = 0; i < kGroup; ++i) {
                value[i].store(correlations + first + i * kLanes);
                peak = i ? max(peak, abs(value[i])) : abs(value[i]);
            }
            peaks_[group] = peak;
            overall = max(overall, peak);
        }
        const float peak = largest(overall);
        if (!(peak > 0)) return {0, 0};
        int group = 0;
        while (!any_equal(peaks_[group], peak)) ++group;
        int atom = group * kGroupWidth;
        while (!any_equal(abs(Vec::load(correlations + atom)), peak)) atom += kLanes;
        while (std::abs(correlations[atom]) != peak) ++atom;
        return atom < dictionary_.size() ? Candidate{atom, correlations[atom]} : Candidate{0, 0};
    }

    /// Expresses an atom by the active ones, and returns the squared length of what is left of it.
    double project(int atom) {
        double* const projection = projection_.data();
        const int width = round_up(size_ + 1, 4);
        std::fill_n(projection, width, 0.0);
        for (int slot = 0; slot < size_; ++slot)
            add_scaled(projection, rows_[slot][atom], inverse_row(slot), size_);
        double rest = dictionary_.gram(atom)[atom];
        for (int slot = 0; slot < size_; ++slot) rest -= projection[slot] * rows_[slot][atom];
        return rest;
    }

    /// Makes room for `amount` of the projected atom, keeping the active atoms' correlations.
    void give_way(double amount) {
        for (int slot = 0; slot < size_; ++slot) codes_[slot] -= float(amount * projection_[slot]);
    }

    void add(int atom, double code, double rest) {
        projection_[size_] = -1;
        std::fill_n(inverse_row(size_), round_up(size_ + 1, 4), 0.0);
        if (size_ % 4 == 0)
            for (int slot = 0; slot < size_; ++slot) std::fill_n(inverse_row(slot) + size_, 4, 0.0);
        atoms_[size_] = atom;
        codes_[size_] = float(code);
        rows_[size_++] = dictionary_.gram(atom);
        const double scale = 1 / rest;
        for (int slot = 0; slot < size_; ++slot)
            add_scaled(inverse_row(slot), projection_[slot] * scale, projection_.data(), size_);
    }

    void remove(int gone) {
        const double* const row = inverse_row(gone);
        const double scale = -1 / row[gone];
        for (int slot = 0; slot < size_; ++slot)
            if (slot != gone) add_scaled(inverse_row(slot), row[slot] * scale, row, size_);
        const int last = --size_;
        if (gone != last) std::copy_n(inverse_row(last), last + 1, inverse_row(gone));
        for (int slot = 0; slot < last; ++slot) {
            inverse_row(slot)[gone] = inverse_row(slot)[last];
            inverse_row(slot)[last] = 0;
        }
        atoms_[gone] = atoms_[last];
        codes_[gone] = codes_[last];
        rows_[gone] = rows_[last];
    }

    /// Appends the codes as a row, and starts afresh.
    void move_to(Codes& codes) {
        for (int slot = 0; slot < size_; ++slot) codes.entries.push_back({atoms_[slot], codes_[slot]});
        codes.starts.push_back(codes.entries.size());
        size_ = 0;
    }

private:
    static constexpr int kGroup = std::min(8, Dictionary::kPadding / kLanes), kGroupWidth = kGroup * kLanes;

    /// Rows are padded with zeros to a multiple of 4.
    static void add_scaled(double* to, double factor, const double* from, int count) {
        for (int i = 0; i < count; i += 4)
            Eigen::Array4d::Map(to + i) += factor * Eigen::Array4d::Map(from + i);
    }
    double* inverse_row(int slot) const { return &inverse_[std::ptrdiff_t(slot) * stride_]; }

    const Dictionary& dictionary_;
    int stride_, size_ = 0;
    Buffer<int> atoms_;
    Buffer<float> codes_;
    Buffer<const float*> rows_;
    Buffer<double> projection_, inverse_;
    Buffer<float> correlations_;
    Buffer<Vec> peaks_;
};

template <class Solve>
Codes code_all(const Dictionary& dictionary, ConstRows signals, int capacity, Solve solve) {
    const int count = int(signals.rows());
    std::vector<Codes> blocks(ceil_div(count, kSignalsABlock));
    parallel_for(blocks.size(), [&](std::size_t block) {
        const int first = int(block) * kSignalsABlock;
        const auto part = signals.middleRows(first, std::min(kSignalsABlock, count - first));
        constexpr int kAtOnce = Dictionary::kSignalsAtOnce;
        const Buffer<float> correlations(kAtOnce * dictionary.padded_size());
        ActiveSet active(dictionary, capacity);
        for (int signal = 0; signal < part.rows(); ++signal) {
            if (signal % kAtOnce == 0)
                dictionary.correlate(
                    part.middleRows(signal, std::min<Eigen::Index>(kAtOnce, part.rows() - signal)),
                    correlations.data());
            solve(active, &correlations[signal % kAtOnce * dictionary.padded_size()],
                  part.row(signal).squaredNorm());
            active.move_to(blocks[block]);
            if (capacity > 32 && signal % 8 == 7) cancellation_point();
        }
    });
    Codes codes;
    for (const Codes& block : blocks) codes.append(block);
    return codes;
}

int rank_bound(const Dictionary& dictionary) {
    return std::min(dictionary.size(), int(dictionary.atoms().cols()));
}

/// Raises an atom's code until its correlation has fallen by `excess`, dropping the atoms whose codes
/// reach zero on the way. Returns false if the atom cannot enter.
bool enter(ActiveSet& active, ActiveSet::Candidate candidate, double excess, int capacity, double length) {
    const double sign = candidate.correlation > 0 ? 1 : -1;
    for (double code = 0;;) {
        const double rest = std::max(active.project(candidate.atom), kDependent * length);
        double step = excess / rest;
        int leaving = -1;
        for (int slot = 0; slot < active.size(); ++slot) {
            const double fall = sign * active.projection(slot) * std::copysign(1.f, active.code(slot));
            if (fall * step <= std::abs(active.code(slot))) continue;
            step = std::abs(active.code(slot)) / fall;
            leaving = slot;
        }
        if (leaving < 0 && active.size() == capacity) return false;
        active.give_way(sign * step);
        code += sign * step;
        if (leaving < 0) {
            active.add(candidate.atom, code, rest);
            return true;
        }
        excess -= step * rest;
        active.remove(leaving);
    }
}

}  // namespace

Codes omp(const Dictionary& dictionary, ConstRows signals, int sparsity, float error) {
    const int capacity = std::min(sparsity, rank_bound(dictionary));
    return code_all(dictionary, signals, capacity,
                    [&](ActiveSet& active, const float* correlations, double energy) {
                        const double negligible = 1e-12 * energy;
                        while (active.size() < capacity && energy > error) {
                            const auto [atom, correlation] = active.strongest(correlations);
                            if (double(correlation) * correlation <= negligible) return;
                            const double rest = active.project(atom);
                            if (!(rest > kDependent)) return;
                            active.give_way(correlation / rest);
                            active.add(atom, correlation / rest, rest);
                            energy -= correlation * (correlation / rest);
                        }
                    });
}

Codes lasso(const Dictionary& dictionary, ConstRows signals, float alpha, float tolerance) {
    const int capacity = rank_bound(dictionary);
    return code_all(dictionary, signals, capacity, [&](ActiveSet& active, const float* correlations, double) {
        // The bound only guards against cycles from rounding.
        for (int round = 0; round < 20 * capacity; ++round) {
            const ActiveSet::Candidate best = active.strongest(correlations);
            const float strength = std::abs(best.correlation);
            if (strength <= alpha * (1 + tolerance) || active.holds(best.atom)) return;
            if (!enter(active, best, strength - alpha, capacity, dictionary.gram(best.atom)[best.atom]))
                return;
        }
    });
}

}  // namespace sparsesr
