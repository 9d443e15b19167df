#include "unrolled/backward.h"

#include "core/parallel.h"

namespace sparsesr {
namespace {

constexpr float kBorderWeight = 0.1f, kLossFloor = 1e-5f;

void write_tap_gradient(const Maps& in, const Maps& output_gradient, int outputs, float factor, float* taps) {
    cancellation_point();
    TapGradient gradient(outputs, in.channels(), in.width());
    for (int y = 0; y < in.height(); y += kBlockRows) gradient.add(in.around(y), output_gradient.block(y));
    gradient.write(factor, taps);
}

void write_threshold_gradient(const Maps& codes_gradient, float* thresholds) {
    const int channels = codes_gradient.channels();
    const auto totals = Buffer<Vec>::zeros(channels);
    Vec* const total = totals.data();
    for (int y = 0; y < codes_gradient.height(); ++y) {
        const Vec* value = codes_gradient.row(y);
        for (int x = 0; x < codes_gradient.width(); ++x)
            for (int k = 0; k < channels; ++k) total[k] += *value++;
    }
    for (int k = 0; k < channels; ++k) thresholds[k] = -sum(total[k]);
}

void write_difference_gradient(const Maps& input, const Maps& features_gradient, float gain, float* weights) {
    const int channels = features_gradient.channels();
    for (int c = 0; c < channels; ++c) {
        std::array<Vec, 8> total;
        total.fill(0.f);
        for (int y = 0; y < input.height(); ++y) {
            const Vec *above = input.row(std::max(y - 1, 0)), *row = input.row(y);
            const Vec *below = input.row(std::min(y + 1, input.height() - 1)),
                      *gradient = features_gradient.row(y) + c;
            for (int x = 0; x < input.width(); ++x) {
                const auto around = differences(above + x, row + x, below + x);
                SPARSESR_UNROLL
                for (int i = 0; i < 8; ++i) total[i] = mul_add(around[i], gradient[x * channels], total[i]);
            }
        }
        for (int i = 0; i < 8; ++i) weights[c * 8 + i] = gain * sum(total[i]);
    }
}

}  // namespace

Backward::Backward(const CoderShape& shape, int side, float caution)
    : side_(side),
      scale_(shape.scale),
      caution_(caution),
      maps_(shape, side, side, true),
      target_(side, side, shape.outputs(), side),
      codes_gradient_(side, side, shape.codes, side),
      residual_gradient_(side, side, shape.features, side),
      features_gradient_(side, side, shape.features, side) {}

void Backward::set_crop(int lane, const Plane& low, const Plane& detail) {
    for (int y = 0; y < side_; ++y) {
        for (int x = -1; x <= side_; ++x)
            floats(maps_.input.row(y) + x)[lane] = low.row(y)[std::clamp(x, 0, side_ - 1)];
        for (int dy = 0; dy < scale_; ++dy) {
            const float* from = detail.row(y * scale_ + dy);
            float* to = floats(target_.row(y) + dy * scale_) + lane;
            for (int x = 0; x < side_; ++x)
                for (int dx = 0; dx < scale_; ++dx) to[(x * scale_ * scale_ + dx) * kLanes] = *from++;
        }
    }
}

/// Replaces the detail by minus the gradient of the loss with respect to it.
float Backward::differentiate_loss(float unit) {
    const int outputs = scale_ * scale_, stride = maps_.detail.channels();
    Vec squares = 0.f, plain_squares = 0.f;
    float count = 0;
    for (int y = 0; y < side_; ++y) {
        Vec row_squares = 0.f, row_plain = 0.f;
        for (int x = 0; x < side_; ++x) {
            const float weight = y == 0 || x == 0 || y == side_ - 1 || x == side_ - 1 ? kBorderWeight : 1;
            Vec* detail = maps_.detail.row(y) + x * stride;
            const Vec* target = target_.row(y) + x * outputs;
            for (int i = 0; i < outputs; ++i) {
                const Vec error = mul_add(detail[i], -unit, target[i]);
                detail[i] = error * weight;
                row_squares = mul_add(error, detail[i], row_squares);
                row_plain = mul_add(target[i] * weight, target[i], row_plain);
            }
            count += weight * float(outputs);
        }
        squares += row_squares;
        plain_squares += row_plain;
    }
    const Vec root = sqrt(squares / count + kLossFloor), plain = sqrt(plain_squares / count + kLossFloor);
    const Vec factor = if_less(plain, root, 1 + caution_, 1.f) * (unit / (count * kLanes)) / root;
    for (int y = 0; y < side_; ++y) {
        Vec* detail = maps_.detail.row(y);
        for (int i = 0; i < side_ * stride; ++i) detail[i] = detail[i] * factor;
    }
    return sum(root + caution_ * max(root - plain, 0.f)) / kLanes;
}

float Backward::run(const Coder& coder, float* gradient) {
    const CoderShape& shape = coder.shape();
    const float* weights = coder.weights().data();
    for (int layer = 0; layer < coder.layers(); ++layer)
        for (int y = 0; y < side_; y += kBlockRows) coder.run_layer(layer, y, maps_);
    const float loss = differentiate_loss(coder.unit());

    // Subtracts what flows back through `filters` from the codes' gradient, then undoes max(0, ·).
    const auto flow_to_codes = [&](const Maps& from, const Filters& filters, int step) {
        for (int y = 0; y < side_; y += kBlockRows) {
            const OutputRows later =
                step + 1 < shape.steps ? codes_gradient_.block(y) : codes_gradient_.zeros();
            from.convolve_into(codes_gradient_, y, filters,
                               {Finish::subtract_gated, later, maps_.codes_after(step).block(y)});
        }
    };
    write_tap_gradient(maps_.codes.back(), maps_.detail, shape.outputs(), -1, gradient + shape.high());
    flow_to_codes(maps_.detail, Filters::adjoint(weights + shape.high(), shape.outputs(), shape.codes),
                  shape.steps - 1);
    for (int step = shape.steps - 1; step >= 0; --step) {
        write_threshold_gradient(codes_gradient_, gradient + shape.thresholds(step));
        write_tap_gradient(maps_.residual_at(step), codes_gradient_, shape.codes, 1,
                           gradient + shape.analysis(step));
        const Filters analysis =
            Filters::adjoint(weights + shape.analysis(step), shape.codes, shape.features);
        for (int y = 0; y < side_; y += kBlockRows)
            codes_gradient_.convolve_into(residual_gradient_, y, analysis, {});
        for (int y = 0; y < side_; ++y) {
            const Vec* part = residual_gradient_.row(y);
            Vec* total = features_gradient_.row(y);
            for (int i = 0; i < side_ * shape.features; ++i)
                total[i] = step + 1 < shape.steps ? total[i] + part[i] : part[i];
        }
        if (step == 0) break;
        write_tap_gradient(maps_.codes_after(step - 1), residual_gradient_, shape.features, -1,
                           gradient + shape.synthesis(step));
        flow_to_codes(residual_gradient_,
                      Filters::adjoint(weights + shape.synthesis(step), shape.features, shape.codes),
                      step - 1);
    }
    write_difference_gradient(maps_.input, features_gradient_, 1 / coder.unit(), gradient);
    return loss;
}

}  // namespace sparsesr
