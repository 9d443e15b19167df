#include "bindings/convert.h"
#include "restore/constraint.h"
#include "restore/tv.h"

namespace sparsesr::bindings {

void bind_restore(py::module_& module) {
    module.def("nl_means",
               [](ConstRows image, int patch, int search, float variance, float geometric, py::handle job) {
                   return compute(job, [&] {
                       const Plane noisy = Plane::from(image);
                       const std::vector<Rect> tiles = tiles_of(noisy.rect(), 192, 512);
                       Matrix result(image.rows(), image.cols());
                       parallel_for(tiles.size(), [&](std::size_t index) {
                           const Rect tile = tiles[index];
                           result.block(tile.y.begin, tile.x.begin, tile.height(), tile.width()) =
                               nl_means(noisy, tile, {patch, search, variance, geometric}).pixels();
                       });
                       return result;
                   });
               });
    module.def("tv_reconstruct",
               [](ConstRows image, int scale, py::handle blur, float weight, int iterations, py::handle job) {
                   const Kernel kernel = to_kernel(blur);
                   return compute(job, [&] {
                       const Plane low = Plane::from(image);
                       if (scale == 1 && kernel.shape != Kernel::gaussian)
                           return to_matrix(tv_denoise(low, weight, iterations));
                       return to_matrix(Base{Base::tv, kernel, weight, 0, iterations}(
                           low, low.rect(), scale, low.rect().times(scale), 0));
                   });
               });
    module.def("constrain",
               [](ConstRows initial, ConstRows observed, py::handle blur, float weight, py::handle job) {
                   const Kernel kernel = to_kernel(blur);
                   return compute(job, [&] {
                       Plane high = Plane::from(initial);
                       const Plane low = Plane::from(observed);
                       constrain(high, low, Resize{high.rect(), low.rect(), kernel}.whole(), weight);
                       return to_matrix(high);
                   });
               });
}

}  // namespace sparsesr::bindings
