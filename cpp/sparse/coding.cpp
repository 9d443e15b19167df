#include "sparse/coding.h"

#include "core/buffer.h"
#include "core/parallel.h"
#include "sparse/residual.h"

namespace sparsesr {
namespace {

constexpr int kSignalsABlock = 192, kLongPursuit = 8;
/// An atom this close to the span of the others adds nothing that float32 can resolve.
constexpr double kDependent = 1e-6;
constexpr float kFloatPrecision = 1e-7f;

/// The atoms that one signal uses, their codes, and the inverse of their Gram matrix.
class ActiveSet {
public:
    ActiveSet(const Dictionary& dictionary, int capacity)
        : dictionary_(dictionary),
          stride_(round_up(capacity + 1, 4)),
          atoms_(stride_),
          rounded_(stride_),
          codes_(stride_),
          overlaps_(stride_),
          projection_(stride_),
          inverse_(std::size_t(stride_) * stride_) {}

    int size() const { return size_; }
    const int* atoms() const { return atoms_.data(); }
    const double* codes() const { return codes_.data(); }
    double projection(int slot) const { return projection_[slot]; }

    /// Expresses an atom by the active ones, and returns the squared length of what is left of it.
    double project(int atom, bool in_double = false) {
        double* const projection = projection_.data();
        Eigen::Array4d::Map(projection + size_ / 4 * 4) = 0;
        atoms_[size_] = atom;
        if (!in_double)
            dictionary_.inner_products(dictionary_.atom(atom), atoms_.data(), size_ + 1, rounded_.data());
        for (int slot = 0; slot <= size_; ++slot)
            overlaps_[slot] = in_double ? dictionary_.in_double(atoms_[slot]).dot(dictionary_.in_double(atom))
                                        : rounded_[slot];
        for (int first = 0; first < size_; first += 4) {
            Eigen::Array4d total = Eigen::Array4d::Zero();
            for (int slot = 0; slot < size_; ++slot)
                total += overlaps_[slot] * Eigen::Array4d::Map(inverse_row(slot) + first);
            Eigen::Array4d::Map(projection + first) = total;
        }
        double rest = overlaps_[size_];
        for (int slot = 0; slot < size_; ++slot) rest -= projection[slot] * overlaps_[slot];
        return rest;
    }

    /// Makes room for `amount` of the projected atom, keeping the active atoms' correlations.
    void give_way(double amount) {
        for (int slot = 0; slot < size_; ++slot) codes_[slot] -= amount * projection_[slot];
    }

    /// Takes the projected atom in.
    void add(double code, double rest) {
        projection_[size_] = -1;
        std::fill_n(inverse_row(size_), round_up(size_ + 1, 4), 0.0);
        if (size_ % 4 == 0)
            for (int slot = 0; slot < size_; ++slot) std::fill_n(inverse_row(slot) + size_, 4, 0.0);
        codes_[size_++] = code;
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
    }

    /// Appends the codes as a row, and starts afresh.
    void move_to(Codes& codes) {
        for (int slot = 0; slot < size_; ++slot) codes.entries.push_back({atoms_[slot], float(codes_[slot])});
        codes.starts.push_back(codes.entries.size());
        size_ = 0;
    }

private:
    /// Rows are padded with zeros to a multiple of 4.
    static void add_scaled(double* to, double factor, const double* from, int count) {
        for (int i = 0; i < count; i += 4)
            Eigen::Array4d::Map(to + i) += factor * Eigen::Array4d::Map(from + i);
    }
    double* inverse_row(int slot) const { return &inverse_[std::ptrdiff_t(slot) * stride_]; }

    const Dictionary& dictionary_;
    int stride_, size_ = 0;
    Buffer<int> atoms_;
    Buffer<float> rounded_;
    Buffer<double> codes_, overlaps_, projection_, inverse_;
};

/// One signal's coding, under way.
struct Pursuit {
    ActiveSet active;
    ResidualSearch search;
    /// Of the residual; only OMP keeps it.
    double energy = 0;
    int steps = 0;
    bool in_double = false;
};

/// Lets signals take their steps in turn, so that what one needs next arrives from memory while the others
/// work. `step(pursuit, candidate)` takes an atom in, and returns whether to go on.
template <class Step>
void pursue(const Dictionary& dictionary, Pursuit* pursuits, int count, float least, Step step) {
    Pursuit* going[Dictionary::kSignalsAtOnce];
    for (int i = 0; i < count; ++i) going[i] = pursuits + i;
    while (count) {
        for (int i = 0; i < count; ++i) {
            const ActiveSet& active = going[i]->active;
            going[i]->search.shortlist(active.atoms(), active.codes(), active.size(), least,
                                       going[i]->in_double);
        }
        int left = 0;
        for (int i = 0; i < count; ++i) {
            const Candidate best = going[i]->search.strongest();
            if (best.correlation == 0 || !step(*going[i], best)) continue;
            prefetch(dictionary.gram(best.atom), dictionary.groups() * Dictionary::kGroup);
            going[left++] = going[i];
        }
        count = left;
    }
}

struct Limits {
    int capacity;
    /// Correlations up to this do not count.
    float least;
    /// Signals of a greater norm are coded in double precision.
    float longest_in_float;
};

template <class Step>
Codes code_all(const Dictionary& dictionary, ConstRows signals, Limits limits, Step step) {
    const int capacity = limits.capacity;
    constexpr int kAtOnce = Dictionary::kSignalsAtOnce;
    const int count = int(signals.rows()), width = dictionary.groups() * Dictionary::kGroup;
    std::array<float, kAtOnce> ranges;
    ranges.fill(Dictionary::kSignalRange);
    std::vector<Codes> blocks(ceil_div(count, kSignalsABlock));
    parallel_for(blocks.size(), [&](std::size_t block) {
        const int begin = int(block) * kSignalsABlock, end = std::min(begin + kSignalsABlock, count);
        const Buffer<Shorts> rough(kAtOnce * width), scratch = ResidualSearch::scratch(dictionary);
        // A long pursuit needs the first-level cache to itself.
        const int together = capacity > kLongPursuit ? 1 : kAtOnce;
        std::vector<Pursuit> pursuits;
        pursuits.reserve(together);
        for (int i = 0; i < together; ++i)
            pursuits.push_back({{dictionary, capacity}, {dictionary, scratch.data()}});
        blocks[block].entries.reserve((end - begin) * std::min(capacity, 8));
        for (int first = begin; first < end; first += together) {
            const int row = (first - begin) % kAtOnce, live = std::min(together, end - first);
            if (row == 0)
                dictionary.correlate(signals.middleRows(first, std::min(kAtOnce, end - first)), ranges.data(),
                                     rough.data());
            for (int i = 0; i < live; ++i) {
                pursuits[i].energy =
                    pursuits[i].search.start(signals.row(first + i).data(), &rough[(row + i) * width]);
                pursuits[i].steps = 0;
                pursuits[i].in_double = pursuits[i].search.signal_norm() > limits.longest_in_float;
            }
            pursue(dictionary, pursuits.data(), live, limits.least, step);
            for (int i = 0; i < live; ++i) pursuits[i].active.move_to(blocks[block]);
            if (capacity > 32) cancellation_point();
        }
    });
    Codes codes;
    for (const Codes& block : blocks) codes.append(block);
    return codes;
}

int rank_bound(const Dictionary& dictionary) { return std::min(dictionary.size(), dictionary.length()); }

/// Raises an atom's code until its correlation has fallen by `excess`, dropping the atoms whose codes
/// reach zero on the way. Returns false if the atom cannot enter.
bool enter(ActiveSet& active, Candidate candidate, double length, double excess, int capacity,
           bool in_double) {
    const double sign = candidate.correlation > 0 ? 1 : -1;
    for (double code = 0;;) {
        const double left = active.project(candidate.atom, in_double);
        const double rest =
            std::max(left, (in_double ? kDependent * kDependent : kDependent) * length * length);
        double step = excess / rest;
        int leaving = -1;
        for (int slot = 0; slot < active.size(); ++slot) {
            const double fall = sign * active.projection(slot) * std::copysign(1.0, active.codes()[slot]);
            if (fall * step <= std::abs(active.codes()[slot])) continue;
            step = std::abs(active.codes()[slot]) / fall;
            leaving = slot;
        }
        if (leaving < 0 && (active.size() == capacity || left < rest)) return false;
        active.give_way(sign * step);
        code += sign * step;
        if (leaving < 0) {
            active.add(code, rest);
            return true;
        }
        excess -= step * rest;
        active.remove(leaving);
    }
}

}  // namespace

Codes omp(const Dictionary& dictionary, ConstRows signals, int sparsity, float error) {
    const int capacity = std::min(sparsity, rank_bound(dictionary));
    return code_all(dictionary, signals, {capacity, 0, INFINITY}, [&](Pursuit& pursuit, Candidate best) {
        ActiveSet& active = pursuit.active;
        const double rest = active.project(best.atom), code = best.correlation / rest;
        // The running energy is too rough to tell an exact fit; a vanishing correlation tells it.
        const auto is_short = [&] { return error == 0 || pursuit.energy > error; };
        const bool is_new = rest > kDependent &&
                            std::abs(best.correlation) > 10 * kFloatPrecision * pursuit.search.signal_norm();
        if (!is_short() || !is_new) return false;
        active.give_way(code);
        active.add(code, rest);
        pursuit.energy -= best.correlation * code;
        return active.size() < capacity && is_short();
    });
}

Codes lasso(const Dictionary& dictionary, ConstRows signals, float alpha, float tolerance) {
    const int capacity = rank_bound(dictionary);
    const auto step = [&](Pursuit& pursuit, Candidate best) {
        const float excess = std::abs(best.correlation) - alpha, length = dictionary.norm(best.atom);
        // The bound on the steps only guards against cycles from rounding.
        return excess > kFloatPrecision * pursuit.search.signal_norm() * length &&
               enter(pursuit.active, best, length, excess, capacity, pursuit.in_double) &&
               ++pursuit.steps < 20 * capacity;
    };
    // A small α lets in atoms that are nearly dependent, with large codes that cancel.
    return code_all(dictionary, signals,
                    {capacity, alpha * (1 + tolerance), 50 * alpha / dictionary.longest()}, step);
}

}  // namespace sparsesr
