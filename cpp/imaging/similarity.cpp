#include "imaging/similarity.h"

#include "imaging/resample.h"

namespace sparsesr {

double sum_ssim(const Plane& a, const Plane& b, Rect target, float offset) {
    const Rect whole = Rect::of_size(a.rect().y.end, a.rect().x.end);
    const PlaneMap window = Resize{whole, whole, {Kernel::gaussian, 1.5f}}.between(a.rect(), target);
    Plane moment(a.rect());
    moment.pixels() = a.pixels().square() + b.pixels().square();
    const Plane squares = window(moment);
    moment.pixels() = a.pixels() * b.pixels();
    const Plane products = window(moment), mean_a = window(a), mean_b = window(b);
    double total = 0;
    for (int y = 0; y < target.height(); ++y) {
        const auto row = [y](const Plane& plane) { return Eigen::ArrayXf::Map(plane.row(y), plane.width()); };
        const auto ma = row(mean_a), mb = row(mean_b);
        total += ((2 * (ma + offset) * (mb + offset) + 1e-4f) * (2 * (row(products) - ma * mb) + 9e-4f) /
                  (((ma + offset).square() + (mb + offset).square() + 1e-4f) *
                   (row(squares) - ma.square() - mb.square() + 9e-4f)))
                     .sum();
    }
    return total;
}

}  // namespace sparsesr
