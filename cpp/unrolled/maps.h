#pragma once

#include <algorithm>

#include "unrolled/convolution.h"

namespace sparsesr {

/// Feature maps in the convolution's layout. They read as zero beyond their edges.
/// With `kept` below the height, only that many rows exist at a time, in a ring.
class Maps {
public:
    Maps(int height, int width, int channels, int kept)
        : height_(height),
          width_(width),
          channels_(channels),
          kept_(std::min(kept, height)),
          // An odd count of cache lines keeps the rows of a block out of each other's cache sets.
          stride_((round_up((width + 2) * channels * kLanes, 32) + 80) / kLanes),
          data_(std::size_t(stride_) * (kept_ + 2)),
          peaks_(Buffer<Vec>::zeros(kept_)) {
        std::fill_n(slot(kept_) - channels, stride_, Vec(0.f));
        for (int y = 0; y < kept_; ++y) {
            std::fill_n(slot(y) - channels, channels, Vec(0.f));
            std::fill_n(slot(y) + width * channels, channels, Vec(0.f));
        }
    }

    int height() const { return height_; }
    int width() const { return width_; }
    int channels() const { return channels_; }

    void clear() const { std::fill_n(data_.data(), std::size_t(stride_) * kept_, Vec(0.f)); }

    Vec* row(int y) const { return slot(y % kept_); }
    /// Rows y − 1 … y + 4.
    InputRows around(int y) const {
        InputRows rows;
        for (int i = 0; i < kInputRows; ++i) rows[i] = has(y - 1 + i) ? row(y - 1 + i) : slot(kept_);
        return rows;
    }
    /// Rows y … y + 3.
    OutputRows block(int y) const { return block_or(y, slot(kept_)); }
    /// Four rows of zeros.
    OutputRows zeros() const { return block(-kBlockRows); }

    /// For lanes that are consecutive strips of one row of `pixels` pixels: clears the pixel past its
    /// end, and gives each strip its neighbours' outer columns. `peak` bounds the magnitudes in each lane.
    void join_strips(int y, int pixels, Vec peak) const {
        Vec* const first = row(y);
        const int channels = channels_, end = width_ * channels;
        const Vec lane = Vec::ramp();
        if (pixels < width_ * kLanes)
            for (Vec *at = first + pixels % width_ * channels, *last = at + channels; at < last; ++at)
                *at = if_less(lane, float(pixels / width_), *at, 0.f);
        for (int c = 0; c < channels; ++c) {
            const Vec before = if_less(0.f, lane, Vec::load(floats(first + end - channels + c) - 1), 0.f);
            const Vec after = if_less(lane, kLanes - 1.f, Vec::load(floats(first + c) + 1), 0.f);
            first[c - channels] = before;
            first[end + c] = after;
            peak = max(peak, max(abs(before), abs(after)));
        }
        peaks_[y % kept_] = peak;
    }

    /// Convolves the rows around y into rows y … y + 3 of `out`, and returns what convolve() does.
    Vec convolve_into(const Maps& out, int y, const Filters& filters, const Finish& finish) const {
        Vec peak = 1e-20f;
        for (int i = std::max(y - 1, 0); i < std::min(y - 1 + kInputRows, height_); ++i)
            peak = max(peak, peaks_[i % kept_]);
        return convolve(around(y), peak, width_, filters, finish, out.block_or(y, out.slot(out.kept_ + 1)));
    }

private:
    /// After the kept rows come a row of zeros, and one that takes what is written beyond the edges.
    Vec* slot(int index) const { return &data_[std::ptrdiff_t(index) * stride_ + channels_]; }
    bool has(int y) const { return y >= 0 && y < height_; }
    OutputRows block_or(int y, Vec* outside) const {
        OutputRows rows;
        for (int i = 0; i < kBlockRows; ++i) rows[i] = has(y + i) ? row(y + i) : outside;
        return rows;
    }

    int height_, width_, channels_, kept_, stride_;
    Buffer<Vec> data_, peaks_;
};

}  // namespace sparsesr
