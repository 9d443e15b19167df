#pragma once

#include <bit>

#include "core/buffer.h"
#include "sparse/dictionary.h"

namespace sparsesr {

struct Candidate {
    int atom;
    float correlation;
};

SPARSESR_INLINE float dot(const Vec* a, const Vec* b, int vectors) {
    Vec total = a[0] * b[0];
    for (int i = 1; i < vectors; ++i) total = mul_add(a[i], b[i], total);
    return sum(total);
}

/// Finds the atom that correlates most with what some codes leave of a signal.
///
/// All atoms are screened in 16 bits, through the Gram matrix. The rounding has a known bound, and every atom
/// within it of the top is then measured in float, so the answer is that of a search in float.
class ResidualSearch {
public:
    /// Searches may share their scratch, which keeps it in the first-level cache.
    static Buffer<Shorts> scratch(const Dictionary& dictionary) {
        return Buffer<Shorts>(dictionary.groups() * (kGroup + 1));
    }
    ResidualSearch(const Dictionary& dictionary, Shorts* scratch)
        : dictionary_(dictionary),
          signal_(Buffer<Vec>::zeros(dictionary.vectors())),
          residual_(dictionary.vectors()),
          sizes_(scratch),
          terms_(std::min(dictionary.size(), dictionary.length())),
          list_(dictionary.size()) {}

    /// `rough` holds the signal's correlations in Dictionary::kSignalRange. Returns its squared norm.
    float start(const float* signal, const Shorts* rough) {
        std::copy_n(signal, dictionary_.length(), floats(signal_.data()));
        const float energy = dot(signal_.data(), signal_.data(), dictionary_.vectors());
        norm_ = std::sqrt(energy);
        gain_ = Dictionary::kSignalRange / (norm_ * dictionary_.longest());
        rough_ = rough;
        return energy;
    }

    float signal_norm() const { return norm_; }

    /// Picks the unused atoms that may be the strongest. Correlations up to `least` do not count.
    void shortlist(const int* atoms, const double* codes, int count, float least, bool in_double) {
        least_ = least;
        listed_ = 0;
        if (!(norm_ > 0)) return;
        const float error = prepare_terms(atoms, codes, count);
        const int peak = screen(count), vectors = dictionary_.vectors();
        if (float(peak) + error < least_ * gain_) return;
        const Vec* const residual =
            in_double ? subtract_in_double(atoms, codes, count) : subtract(atoms, codes, count);
        const auto list = [&](int atom) {
            if (std::find(atoms, atoms + count, atom) == atoms + count)
                prefetch(dictionary_.atom(list_[listed_++] = atom),
                         std::min(vectors, 128 / int(sizeof(Vec))));
        };
        if (float(peak) > 2 * error)
            visit_above(std::max(peak - int(2 * error), int(least_ * gain_ - error)) - 1, list);
        else if (std::sqrt(dot(residual, residual, vectors)) * dictionary_.longest() > least_)
            for (int atom = 0; atom < dictionary_.size(); ++atom) list(atom);
    }

    /// Of the shortlist; the correlation is 0 if none counts.
    Candidate strongest() const {
        Candidate best{};
        for (int i = 0; i < listed_; ++i) {
            const float correlation =
                dot(dictionary_.atom(list_[i]), residual_.data(), dictionary_.vectors());
            if (std::abs(correlation) > std::max(std::abs(best.correlation), least_))
                best = {list_[i], correlation};
        }
        return best;
    }

private:
    static constexpr int kGroup = Dictionary::kGroup;
    struct Term {
        Shorts code;
        const Shorts* gram;
    };

    /// Updates the residual, and returns it.
    const Vec* subtract(const int* atoms, const double* codes, int count) const {
        const int vectors = dictionary_.vectors();
        Vec* const residual = residual_.data();
        std::copy_n(signal_.data(), vectors, residual);
        for (int slot = 0; slot < count; slot += 2) {
            const bool is_pair = slot + 1 < count;
            const Vec *one = dictionary_.atom(atoms[slot]), *other = dictionary_.atom(atoms[slot + is_pair]);
            const Vec code = float(-codes[slot]), other_code = is_pair ? float(-codes[slot + 1]) : 0;
            for (int i = 0; i < vectors; ++i)
                residual[i] = mul_add(other_code, other[i], mul_add(code, one[i], residual[i]));
        }
        return residual;
    }

    const Vec* subtract_in_double(const int* atoms, const double* codes, int count) const {
        const int padded = dictionary_.vectors() * kLanes;
        Eigen::RowVectorXd left = RowVector::Map(floats(signal_.data()), padded).cast<double>();
        for (int slot = 0; slot < count; ++slot)
            left.head(dictionary_.length()) -= codes[slot] * dictionary_.in_double(atoms[slot]);
        RowVector::Map(floats(residual_.data()), padded) = left.cast<float>();
        return residual_.data();
    }

    /// Rounds the codes, and returns the bound on the error of the screening.
    float prepare_terms(const int* atoms, const double* codes, int count) const {
        const float gain =
            gain_ * dictionary_.longest() * dictionary_.longest() * (65536 / Dictionary::kGramRange);
        float total = 0;
        for (int slot = 0; slot < count; ++slot) {
            const float code = float(codes[slot]) * gain;
            const bool fits = std::abs(code) < kLargestShort;
            terms_[slot] = {Shorts::all(fits ? int(std::lrint(code)) : 0), dictionary_.gram(atoms[slot])};
            total += fits ? std::abs(code) : 1e20f;
        }
        return dictionary_.error(Dictionary::kSignalRange) + 1.25f * float(count) +
               total / 65536 * dictionary_.error(Dictionary::kGramRange);
    }

    /// Notes the rough magnitudes of all correlations, then each group's peaks, and returns the largest.
    int screen(int count) const {
        const int groups = dictionary_.groups();
        const Shorts* const rough = rough_;
        const Term* const terms = terms_.data();
        Shorts *const sizes = sizes_, overall = Shorts::all(0);
        for (int group = 0; group < groups; ++group) {
            const int first = group * kGroup;
            Shorts values[kGroup];
            SPARSESR_UNROLL
            for (int i = 0; i < kGroup; ++i) values[i] = rough[first + i];
            for (int slot = 0; slot < count; ++slot) {
                SPARSESR_UNROLL
                for (int i = 0; i < kGroup; ++i)
                    values[i] = values[i].minus_product(terms[slot].code, terms[slot].gram[first + i]);
            }
            Shorts peak = sizes[first] = values[0].magnitude();
            SPARSESR_UNROLL
            for (int i = 1; i < kGroup; ++i) peak = peak.larger(sizes[first + i] = values[i].magnitude());
            overall = overall.larger(sizes[groups * kGroup + group] = peak);
        }
        return overall.largest();
    }

    /// Through masks, because a branch on each vector would be mispredicted.
    template <class Visit>
    void visit_above(int floor, Visit visit) const {
        const Shorts bound = Shorts::all(std::max(floor, 0));
        const auto each_bit = [](std::uint32_t mask, auto use) SPARSESR_INLINE_LAMBDA {
            for (; mask; mask &= mask - 1) use(std::countr_zero(mask));
        };
        const auto mask_of = [&](const Shorts* vectors, int count) SPARSESR_INLINE_LAMBDA {
            std::uint32_t mask = 0;
            for (int i = 0; i < count; ++i) mask |= std::uint32_t(vectors[i].above(bound) != 0) << i;
            return mask;
        };
        const int groups = dictionary_.groups();
        for (int first = 0; first < groups; first += 32)
            each_bit(mask_of(&sizes_[groups * kGroup + first], std::min(32, groups - first)), [&](int group) {
                const int start = (first + group) * kGroup;
                each_bit(mask_of(&sizes_[start], kGroup), [&](int i) {
                    each_bit(sizes_[start + i].above(bound),
                             [&](int bit) { visit((start + i) * kShortLanes + bit / Shorts::kMaskStep); });
                });
            });
    }

    const Dictionary& dictionary_;
    Buffer<Vec> signal_, residual_;
    Shorts* sizes_;
    Buffer<Term> terms_;
    Buffer<int> list_;
    int listed_ = 0;
    const Shorts* rough_ = nullptr;
    float norm_ = 0, gain_ = 0, least_ = 0;
};

}  // namespace sparsesr
