#include "bindings/convert.h"
#include "training/coupled.h"
#include "training/descent.h"
#include "training/estimator.h"

namespace sparsesr::bindings {
namespace {

Descent make_descent(py::handle recipe, std::vector<Matrix> sets, std::uint64_t seed) {
    const py::object unrolled = recipe.attr("unrolled"), descent = recipe.attr("descent");
    std::vector<CoderShape> shapes;
    for (const int scale : field<std::vector<int>>(recipe, "scales"))
        shapes.push_back(to_shape(unrolled, scale));
    std::vector<Kernel> blurs;
    for (const py::handle blur : descent.attr("blurs")) blurs.push_back(to_kernel(blur));
    return {shapes,
            to_levels(unrolled),
            std::move(sets),
            {field<int>(descent, "steps"), field<int>(descent, "crops"), field<int>(descent, "side"),
             field<float>(descent, "rate"), field<float>(descent, "decay"), field<float>(descent, "sharing"),
             field<std::vector<float>>(descent, "noise_mix"), blurs,
             field<std::vector<float>>(descent, "blur_mix"), field<float>(descent, "drawings"),
             field<float>(descent, "stripes"), field<float>(descent, "soft"),
             field<float>(descent, "caution"), seed}};
}

std::vector<std::pair<float*, Eigen::Index>> state_of(Descent& descent) {
    std::vector<std::pair<float*, Eigen::Index>> parts;
    descent.visit_state([&](float* values, Eigen::Index count) { parts.emplace_back(values, count); });
    return parts;
}

RowVector get_state(Descent& descent) {
    std::vector<float> state;
    for (const auto& [values, count] : state_of(descent)) state.insert(state.end(), values, values + count);
    return RowVector::Map(state.data(), state.size());
}

void set_state(Descent& descent, const RowVector& state) {
    if (state.size() != get_state(descent).size())
        throw py::value_error("the checkpoint does not fit the recipe");
    const float* next = state.data();
    for (const auto& [values, count] : state_of(descent))
        std::copy_n(std::exchange(next, next + count), count, values);
}

CoupledTrainer make_coupled(py::handle recipe, int scale, int components, std::uint64_t seed) {
    const py::object patches = recipe.attr("patches"), training = recipe.attr("dictionaries");
    return {to_patches(recipe, scale),
            {field<int>(patches, "atoms"), components, field<int>(training, "pairs"),
             field<int>(training, "iterations"), field<bool>(training, "joint"),
             field<std::string>(training, "classify") == "truth", field<float>(training, "ridge"),
             to_sigmas(patches.attr("levels")), seed},
            to_denoiser(recipe, choice<Denoiser::Kind>(recipe.attr("denoise"), {"none", "nlm"})),
            to_base(recipe)};
}

}  // namespace

void bind_training(py::module_& module) {
    py::class_<Descent>(module, "Descent", py::module_local())
        .def(py::init(&make_descent))
        .def("add_image", [](Descent& self, ConstRows image) { self.add_image(Plane::from(image)); })
        .def("add_drawing", [](Descent& self, ConstRows image) { self.add_drawing(Plane::from(image)); })
        .def("run", [](Descent& self, int first, int last,
                       py::handle job) { return compute(job, [&] { return self.run(first, last); }); })
        .def("sets", &Descent::sets)
        .def_property("state", &get_state, &set_state);

    py::class_<CoupledTrainer>(module, "CoupledTrainer", py::module_local())
        .def(py::init(&make_coupled))
        .def("add_image", [](CoupledTrainer& self, ConstRows image) { self.add_image(Plane::from(image)); })
        .def("learn_projection",
             [](CoupledTrainer& self, py::handle job) {
                 return compute(job, [&] { return self.learn_projection(); });
             })
        .def("draw_pairs",
             [](CoupledTrainer& self, const Matrix& projection, py::handle job) {
                 compute(job, [&] { self.draw_pairs(Projection(projection)); });
             })
        .def("learn_class",
             [](CoupledTrainer& self, int label, py::handle job) {
                 CoupledTrainer::Pair pair = compute(job, [&] { return self.learn_class(label); });
                 return std::pair(std::move(pair.low), std::move(pair.high));
             })
        .def("refit", [](CoupledTrainer& self, const Matrix& projection, const Matrix& low,
                         const Matrix& earlier, int level, int round, py::handle job) {
            return compute(job,
                           [&] { return self.refit(Projection(projection), low, earlier, level, round); });
        });

    module.def("train_estimator", [](py::iterable photographs, py::iterable drawings, py::iterable pages,
                                     int samples, std::uint64_t seed, py::handle job) {
        const auto to_planes = [](py::iterable images) {
            std::vector<Plane> planes;
            for (const py::handle image : images) planes.push_back(Plane::from(image.cast<Matrix>()));
            return planes;
        };
        const Scenery scenery{to_planes(photographs), to_planes(drawings), to_planes(pages)};
        return compute(job, [&] { return train_estimator(scenery, samples, seed).layers; });
    });
}

}  // namespace sparsesr::bindings
