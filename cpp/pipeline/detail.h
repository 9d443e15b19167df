#pragma once

#include "patches/reconstruct.h"
#include "unrolled/coder.h"

namespace sparsesr {

/// What a stage is told about its plane.
struct Conditions {
    Noise noise;
    /// The result will be rounded to 8 bits.
    bool is_coarse = false;
};

inline constexpr int kWidestTile = 672;

/// The learned stage, for one scale. Distances are in input pixels.
class Detail {
public:
    virtual ~Detail() = default;
    virtual int reach() const = 0;
    /// The width of input that it does best to take at a time.
    virtual int tile_width() const = 0;
    /// How far beyond the target it reads the base.
    virtual int base_reach() const = 0;
    /// Adds detail to `base`, over `target` at least.
    virtual void add_to(Plane& base, const Plane& low, Rect target, Conditions conditions) const = 0;
};

class PatchDetail : public Detail {
public:
    explicit PatchDetail(CoupledDictionaries dictionaries) : dictionaries_(std::move(dictionaries)) {}

    int tile_width() const override { return 256; }
    int reach() const override { return dictionaries_.settings.reach(); }
    int base_reach() const override { return dictionaries_.settings.reads_base() ? reach() : 0; }
    void add_to(Plane& base, const Plane& low, Rect target, Conditions conditions) const override {
        dictionaries_.add_detail(low, base, target, conditions.noise.sigma);
    }

private:
    CoupledDictionaries dictionaries_;
};

class UnrolledDetail : public Detail {
public:
    UnrolledDetail(CoderShape shape, NoiseLevels levels, Matrix sets)
        : shape_(shape),
          levels_(std::move(levels)),
          sets_(std::move(sets)),
          clean_coarse_(coder({{}, true})) {}

    Coder coder(Conditions conditions) const {
        return {shape_, levels_.blend(conditions.noise).of(sets_), conditions.noise.sigma,
                conditions.is_coarse};
    }

    int tile_width() const override { return kWidestTile; }
    int reach() const override { return shape_.reach(); }
    int base_reach() const override { return 0; }
    void add_to(Plane& base, const Plane& low, Rect, Conditions conditions) const override {
        conditions.is_coarse = conditions.is_coarse && !is_harsh(low);
        if (conditions.is_coarse && conditions.noise.sigma == 0) return clean_coarse_.add_detail(low, base);
        coder(conditions).add_detail(low, base);
    }

private:
    CoderShape shape_;
    NoiseLevels levels_;
    Matrix sets_;
    /// The commonest case is kept ready, because packing its filters is a good part of a thumbnail's time.
    Coder clean_coarse_;
};

}  // namespace sparsesr
