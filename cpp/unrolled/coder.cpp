#include "unrolled/coder.h"

#include "core/parallel.h"

namespace sparsesr {
namespace {

/// Returns the largest magnitude in each lane.
Vec filter_differences(const Maps& input, int y, const float* weights, float gain, const Maps& features) {
    const Vec *above = input.row(std::max(y - 1, 0)), *row = input.row(y);
    const Vec* below = input.row(std::min(y + 1, input.height() - 1));
    const int width = input.width(), channels = features.channels();
    Vec *out = features.row(y), peak = 0.f;
    for (int x = 0; x < width; ++x) {
        const auto around = differences(above + x, row + x, below + x);
        for (int c = 0; c < channels; ++c) {
            Vec total = around[0] * weights[c * 8];
            SPARSESR_UNROLL
            for (int i = 1; i < 8; ++i) total = mul_add(around[i], weights[c * 8 + i], total);
            peak = max(peak, abs(*out++ = total * gain));
        }
    }
    return peak;
}

/// Deals a row of pixels out to the lanes, a strip each.
void deal_row(const float* pixels, int count, int strip, Vec* row) {
    const auto deal = [&](int x) {
        for (int lane = 0; lane < kLanes; ++lane)
            floats(row + x)[lane] = pixels[std::clamp(lane * strip + x, 0, count - 1)];
    };
    deal(-1);
    int x = 0;
    for (; (kLanes - 1) * strip + x + kLanes <= count; x += kLanes)
        transpose(pixels + x, strip, floats(row + x), kLanes);
    for (; x <= strip; ++x) deal(x);
}

/// Adds the scale² maps of one input row to its `scale` output rows.
void add_shuffled(const Maps& detail, int y, Rect low, int scale, float unit, Plane& high, Vec* scratch) {
    const int strip = detail.width(), channels = detail.channels(), length = strip * scale;
    float* const line = floats(scratch);
    for (int dy = 0; dy < scale; ++dy) {
        const int high_y = (low.y.begin + y) * scale + dy;
        if (!high.rect().y.contains(high_y)) continue;
        Vec* const ordered = scratch + length + 1;
        for (int dx = 0; dx < scale; ++dx) {
            const Vec* map = detail.row(y) + dy * scale + dx;
            for (int x = 0; x < strip; ++x) ordered[x * scale + dx] = map[x * channels];
        }
        // Backwards, so that what a last, partial block spills into the next strip is written over.
        for (int x = (length - 1) / kLanes * kLanes; x >= 0; x -= kLanes)
            transpose(floats(ordered + x), kLanes, line + x, length);
        const float* from = line + high.rect().x.begin - low.x.begin * scale;
        float* to = high.at(high_y, high.rect().x.begin);
        for (int x = 0, width = high.width(); x < width; ++x) to[x] += unit * from[x];
    }
}

}  // namespace

bool is_harsh(const Plane& plane) {
    constexpr int kRows = 8, kColumns = 16;
    // Of the steps between neighbours. Photographs stay below it.
    constexpr float kLargestMeanSquare = 0.1f;
    if (plane.height() <= kRows || plane.width() <= kColumns) return true;
    for (int top = 0; top < plane.height(); top += kRows) {
        for (int left = 0; left < plane.width(); left += kColumns) {
            const float* row = plane.row(std::min(top, plane.height() - 1 - kRows)) +
                               std::min(left, plane.width() - 1 - kColumns);
            Vec squares = 0.f;
            for (int y = 0; y < kRows; ++y, row += plane.stride()) {
                for (const float* at = row; at < row + kColumns; at += kLanes) {
                    const Vec along = Vec::load(at + 1) - Vec::load(at),
                              down = Vec::load(at + plane.stride()) - Vec::load(at);
                    squares += mul_add(along, along, down * down);
                }
            }
            if (sum(squares) > kLargestMeanSquare * 2 * kRows * kColumns) return true;
        }
    }
    return false;
}

Activations::Activations(const CoderShape& shape, int height, int width, bool keep_all)
    : input(height, width, 1, keep_all ? height : kInputRows),
      features(height, width, shape.features, keep_all ? height : 2 * shape.steps + kBlockRows),
      detail(height, width, round_up(shape.outputs(), kBlockChannels), keep_all ? height : kBlockRows) {
    for (int step = 0; step < (keep_all ? shape.steps : 1); ++step)
        codes.emplace_back(height, width, shape.codes, keep_all ? height : 2 * shape.steps + kBlockRows);
    for (int step = 1; step < shape.steps; ++step)
        residuals.emplace_back(height, width, shape.features, keep_all ? height : kInputRows);
    if (keep_all) return;
    // Rows that no result needs are skipped, but a block's transform still mixes them in and out again.
    features.clear();
    codes[0].clear();
    for (const Maps& residual : residuals) residual.clear();
}

Coder::Coder(const CoderShape& shape, RowVector weights, float sigma, bool is_coarse)
    : shape_(shape), weights_(std::move(weights)), unit_(unit(sigma)) {
    for (int step = 0; step < shape.steps; ++step) {
        if (step)
            filters_.push_back(
                Filters::forward(&weights_[shape.synthesis(step)], shape.features, shape.codes));
        filters_.push_back(Filters::forward(&weights_[shape.analysis(step)], shape.codes, shape.features));
    }
    filters_.push_back(Filters::forward(&weights_[shape.high()], shape.outputs(), shape.codes));
    if (is_coarse)
        for (Filters& filters : filters_) filters = filters.shortened();
}

Coder::Block Coder::run_layer(int layer, int y, const Activations& maps) const {
    if (layer == 0) {
        Vec peak = 0.f;
        for (int row = std::max(y, 0); row < std::min(y + kBlockRows, maps.input.height()); ++row)
            peak = max(peak, filter_differences(maps.input, row, weights_.data(), 1 / unit_, maps.features));
        return {maps.features, peak};
    }
    const auto apply = [&](const Maps& in, const Finish& finish, const Maps& out) {
        return Block{out, in.convolve_into(out, y, filters_[layer - 1], finish)};
    };
    const int step = layer / 2;
    if (layer % 2) {
        const OutputRows before = step ? maps.codes_after(step - 1).block(y) : maps.codes_after(0).zeros();
        return apply(maps.residual_at(step),
                     {Finish::shrink, before, {}, weights_.data() + shape_.thresholds(step)},
                     maps.codes_after(step));
    }
    if (step == shape_.steps) return apply(maps.codes_after(step - 1), {}, maps.detail);
    return apply(maps.codes_after(step - 1), {Finish::subtract, maps.features.block(y)},
                 maps.residual_at(step));
}

void Coder::add_detail(const Plane& low, Plane& high) const {
    const int height = low.height(), strip = round_up(ceil_div(low.width(), kLanes), 2), last = layers() - 1;
    const Span rows = high.rect().y.over(shape_.scale);
    const Span wanted{rows.begin - low.rect().y.begin, rows.end - low.rect().y.begin};
    const Activations maps(shape_, height, strip, false);
    const Buffer<Vec> scratch(2 * strip * shape_.scale + kLanes + 1);
    // A wave runs down the tile, each layer one row behind the one before.
    int dealt = 0;
    for (int front = 0; front - last < wanted.end; front += kBlockRows) {
        cancellation_point();
        for (; dealt < std::min(front + kBlockRows + 1, height); ++dealt)
            deal_row(low.row(dealt), low.width(), strip, maps.input.row(dealt));
        for (int layer = 0; layer <= last; ++layer) {
            const int y = front - layer;
            const Span needed = wanted.grown(last - layer).within({0, height});
            if (y + kBlockRows <= needed.begin || y >= needed.end) continue;
            const Block block = run_layer(layer, y, maps);
            for (int row = std::max(y, 0); row < std::min(y + kBlockRows, height); ++row) {
                if (layer == last)
                    add_shuffled(block.maps, row, low.rect(), shape_.scale, unit_, high, scratch.data());
                else
                    block.maps.join_strips(row, low.width(), block.peak);
            }
        }
    }
}

}  // namespace sparsesr
