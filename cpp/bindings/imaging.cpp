#include "bindings/convert.h"
#include "imaging/similarity.h"

namespace sparsesr::bindings {
namespace {

/// The sum of `measure(a, b, tile)` over the tiles of each band, less a border of `reach`.
template <class Measure>
double sum_over_tiles(const py::array& first, const py::array& second, Levels levels, int reach,
                      py::handle job, Measure measure) {
    const ImageView a = to_view(first), b = to_view(second);
    const std::vector<Rect> tiles = tiles_of(a.rect.grown(-reach), 96, 256);
    Eigen::VectorXd sums(tiles.size() * a.bands);
    compute(job, [&] {
        parallel_for(sums.size(), [&](std::size_t index) {
            const Rect tile = tiles[index / a.bands];
            const auto part = [&](const ImageView& image) {
                return load({image, 0, int(index % a.bands)}, tile.grown(reach), levels, {});
            };
            sums[index] = measure(part(a), part(b), tile);
        });
    });
    return sums.sum();
}

}  // namespace

void bind_imaging(py::module_& module) {
    module.def("resize", [](ConstRows image, int height, int width, py::handle blur) {
        const Plane plane = Plane::from(image);
        return to_matrix(Resize{plane.rect(), Rect::of_size(height, width), to_kernel(blur)}.whole()(plane));
    });
    module.def("resize_adjoint", [](ConstRows image, int height, int width, py::handle blur) {
        const Plane plane = Plane::from(image);
        return to_matrix(
            Resize{Rect::of_size(height, width), plane.rect(), to_kernel(blur)}.whole().adjoint()(plane));
    });
    module.def("sum_ssim",
               [](const py::array& a, const py::array& b, double offset, double span, py::handle job) {
                   return sum_over_tiles(a, b, {offset, span}, kSsimReach, job,
                                         [&](const Plane& p, const Plane& q, Rect tile) {
                                             return sum_ssim(p, q, tile, float(offset / span));
                                         });
               });
    module.def("sum_squared_error", [](const py::array& a, const py::array& b, double offset, double span,
                                       py::handle job) {
        return sum_over_tiles(a, b, {offset, span}, 0, job, [](const Plane& p, const Plane& q, Rect) {
            return (p.pixels() - q.pixels()).square().sum();
        });
    });
}

}  // namespace sparsesr::bindings
