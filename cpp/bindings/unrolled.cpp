#include "bindings/convert.h"
#include "unrolled/backward.h"

namespace sparsesr::bindings {

void bind_unrolled(py::module_& module) {
    module.def("unrolled_detail", [](py::handle recipe, int scale, Matrix sets) -> std::unique_ptr<Detail> {
        const py::object unrolled = recipe.attr("unrolled");
        return std::make_unique<UnrolledDetail>(to_shape(unrolled, scale), to_levels(unrolled),
                                                std::move(sets));
    });
    module.def("coder_at", [](const Detail& detail, float sigma, py::handle kind) {
        const Coder coder = dynamic_cast<const UnrolledDetail&>(detail).coder({{sigma, to_noise_kind(kind)}});
        return std::pair(coder.weights(), coder.unit());
    });
    module.def("coder_gradient", [](py::handle unrolled, int scale, RowVector weights, ConstRows low,
                                    ConstRows detail, float caution) {
        const Coder coder(to_shape(unrolled, scale), std::move(weights), 0);
        Backward backward(coder.shape(), int(low.rows()), caution);
        for (int lane = 0; lane < kLanes; ++lane)
            backward.set_crop(lane, Plane::from(low), Plane::from(detail));
        RowVector gradient(coder.shape().size());
        const float loss = backward.run(coder, gradient.data());
        return std::pair(loss, gradient);
    });
}

}  // namespace sparsesr::bindings
