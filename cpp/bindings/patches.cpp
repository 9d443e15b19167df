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
    if (arrays.size() > 2) dictionaries.projection = Projection(arrays[2]);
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
    const Span xs{0, image.width() - side + 1};
    for (int y = 0; y + side <= image.height(); ++y) {
        const Labels row = classify(y, xs);
        label = std::transform(&row[0], &row[xs.end], label, [](float value) { return int(value); });
    }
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
        const Plane padded = Plane::from(image, Gradients::kReach);
        auto* values =
            new Buffer<float>(Gradients(padded, padded.rect().grown(-Gradients::kReach)).release());
        const py::capsule owner(values, [](void* held) { delete static_cast<Buffer<float>*>(held); });
        return py::array_t<float>({image.rows(), image.cols(), Eigen::Index{Gradients::kFilters}},
                                  values->data(), owner);
    });
    module.def("direction_classes", [](ConstRows image, int side, int count) {
        const Plane padded = Plane::from(image, 1);
        return classes(padded.rect().grown(-1), side,
                       [&](int y, Span xs) { return direction_classes(padded, y, xs, side, count); });
    });
    module.def("edge_map", [](ConstRows image, float threshold) {
        py::array_t<bool> result({image.rows(), image.cols()});
        const Plane plane = Plane::from(image);
        for (const Rect band : tiles_of(plane.rect(), 32, plane.width())) {
            const Plane edges = edge_map(plane, band, threshold);
            for (int y = 0; y < band.height(); ++y)
                std::transform(edges.row(y), edges.row(y) + band.width(),
                               result.mutable_data(band.y.begin + y), [](float edge) { return edge > 0; });
        }
        return result;
    });
    module.def("edge_classes", [](ConstRows edges, int side) {
        const Plane plane = Plane::from(edges);
        return classes(plane.rect(), side, [&](int y, Span xs) { return edge_classes(plane, y, xs, side); });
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
