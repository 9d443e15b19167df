#include "bindings/convert.h"
#include "patches/orientation.h"

namespace sparsesr::bindings {
namespace {

/// `arrays` are Dₗ, Dₕ and, if there is one, the projection, each with its atoms in rows.
std::unique_ptr<Detail> patch_detail(py::handle recipe, int scale, std::vector<Matrix> arrays) {
    CoupledDictionaries dictionaries{to_patches(recipe, scale),
                                     {},
                                     {},
                                     to_sigmas(recipe.attr("patches").attr("levels")),
                                     std::move(arrays[1])};
    if (arrays.size() > 2) dictionaries.projection = arrays[2].transpose();
    const Eigen::Index atoms = arrays[0].rows() / dictionaries.settings.classes;
    for (int label = 0; label < dictionaries.settings.classes; ++label)
        dictionaries.low.emplace_back(arrays[0].middleRows(label * atoms, atoms));
    return std::make_unique<PatchDetail>(std::move(dictionaries));
}

/// The label of the square at each corner where one fits.
template <class Classify>
py::array_t<int> classes(Rect image, int side, Classify classify) {
    py::array_t<int> labels({image.height() - side + 1, image.width() - side + 1});
    int* label = labels.mutable_data();
    for (int y = 0; y + side <= image.height(); ++y)
        for (int x = 0; x + side <= image.width(); ++x) *label++ = classify(y, x);
    return labels;
}

}  // namespace

PatchSettings to_patches(py::handle recipe, int scale) {
    const py::object patches = recipe.attr("patches");
    return {scale,
            {field<int>(patches, "size"), field<int>(patches, "step")},
            choice<PatchSettings::Features>(patches.attr("features"), {"input", "base"}),
            choice<PatchSettings::Classifier>(patches.attr("classifier"), {"none", "direction", "edge"}),
            field<int>(patches, "classes"),
            field<float>(patches, "edge_threshold"),
            choice<PatchSettings::Coder>(patches.attr("coder"), {"lasso", "omp"}),
            field<float>(patches, "alpha"),
            field<int>(patches, "sparsity"),
            field<float>(patches, "flat")};
}

void bind_patches(py::module_& module) {
    module.def("patch_detail", &patch_detail);
    module.def("gradient_features", [](ConstRows image) {
        const Plane plane = Plane::from(image);
        return py::array_t<float>({plane.height(), plane.width(), Gradients::kFilters},
                                  Gradients(plane, plane.rect()).at(0, 0));
    });
    module.def("direction_classes", [](ConstRows image, int side, int count) {
        const Plane plane = Plane::from(image);
        const Gradients gradients(plane, plane.rect());
        return classes(plane.rect(), side,
                       [&](int y, int x) { return direction_class(gradients, y, x, side, count); });
    });
    module.def("edge_map", [](ConstRows image, float threshold) {
        const Plane plane = Plane::from(image);
        return to_matrix(edge_map(plane, plane.rect(), threshold));
    });
    module.def("edge_classes", [](ConstRows edges, int side) {
        const Plane plane = Plane::from(edges);
        return classes(plane.rect(), side, [&](int y, int x) { return edge_class(plane, y, x, side); });
    });
    module.def("average_patches", [](ConstRows patches, int rows, int columns, int side, int step) {
        const Rect whole = Rect::of_size((rows - 1) * step + side, (columns - 1) * step + side);
        // Unlike the pipeline's, these patches stop at the border, so their cover is counted.
        Overlap overlap({side, step}, 1, whole), cover({side, step}, 1, whole);
        const RowVector ones = RowVector::Ones(side * side);
        for (int i = 0; i < patches.rows(); ++i) {
            overlap.add(i / columns * step, i % columns * step, patches.row(i).data());
            cover.add(i / columns * step, i % columns * step, ones.data());
        }
        Plane sums = Plane::zeros(whole), counts = Plane::zeros(whole);
        overlap.add_average_to(sums, whole);
        cover.add_average_to(counts, whole);
        return Matrix(sums.pixels() / counts.pixels());
    });
}

}  // namespace sparsesr::bindings
