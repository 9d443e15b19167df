#pragma once

#include "core/random.h"
#include "imaging/resample.h"
#include "training/soap.h"
#include "unrolled/backward.h"

namespace sparsesr {

struct DescentSettings {
    int steps, crops, side;
    float rate;
    /// Weight decay, summed over the run at the peak rate.
    float decay;
    /// How far a step on one scale or noise level also moves the others, from 0 to 1.
    float sharing;
    /// How often each is drawn: clean input, then each kind of noise.
    std::vector<float> noise_mix;
    std::vector<Kernel> blurs;
    std::vector<float> blur_mix;
    /// The shares of crops that come from drawings, that get stripes, and that are out of focus.
    float drawings, stripes, soft;
    /// The extra weight of the error by which a crop falls short of plain interpolation.
    float caution;
    std::uint64_t seed;
};

/// Trains the unrolled coders of several scales and noise levels together.
///
/// Each step draws one scale and one noise, and takes the gradient at the blended weights that would
/// serve them. The step then moves every set of weights, as far as its task is akin to the one drawn.
/// So all sets learn from all data at first, and specialise as the kinship fades.
class Descent {
public:
    /// `sets[i]` holds the weights of `shapes[i]`, a row for each noise level; an empty one starts afresh.
    Descent(std::vector<CoderShape> shapes, NoiseLevels levels, std::vector<Matrix> sets,
            DescentSettings settings);

    void add_image(Plane image) { images_.push_back(std::move(image)); }
    void add_drawing(Plane drawing) { drawings_.push_back(std::move(drawing)); }
    /// Takes the steps first ≤ step < last, and returns their mean loss.
    float run(int first, int last);

    const Matrix& sets(int index) const { return scales_[index].sets; }
    /// Shows all that a checkpoint must hold.
    void visit_state(const StateVisitor& visit);

private:
    /// Some weights as a matrix with a row for each code; `order` lists their places in the flat row.
    struct Part {
        int rows;
        std::vector<int> order;
    };
    struct Scale {
        CoderShape shape;
        Matrix sets, momentum;
        std::vector<Part> parts;
        /// For clean and for noisy input, one for each part.
        std::array<std::vector<Soap>, 2> preconditioners;
        std::vector<PlaneMap> cameras;
        PlaneMap enlarge;
    };
    struct Task {
        int scale;
        Noise noise;
    };

    static std::vector<Part> parts_of(const CoderShape& shape);
    Task draw_task(Random& random) const;
    void draw_crop(const Task& task, Random& random, int lane, Backward& backward) const;
    float take_step(int step);
    void move_sets(const Task& task, const RowVector& direction, int step);

    NoiseLevels levels_;
    DescentSettings settings_;
    std::vector<Scale> scales_;
    std::vector<Plane> images_, drawings_;
};

}  // namespace sparsesr
