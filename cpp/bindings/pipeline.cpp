#include "bindings/convert.h"
#include "pipeline/driver.h"
#include "pipeline/survey.h"

namespace sparsesr::bindings {
namespace {

using Pair = std::pair<int, int>;

ImageView::Type to_type(const py::dtype& dtype) {
    const int width = dtype.itemsize() == 8 ? 3 : int(dtype.itemsize()) / 2;
    switch (dtype.kind()) {
        case 'b':
            return ImageView::boolean;
        case 'u':
            return ImageView::Type(ImageView::u8 + width);
        case 'i':
            return ImageView::Type(ImageView::i8 + width);
        default:
            return ImageView::Type(ImageView::f16 + width - 1);
    }
}

Noise to_noise(py::handle noise) {
    return {field<float>(noise, "sigma"), to_noise_kind(noise.attr("kind")), field<float>(noise, "photon"),
            field<float>(noise, "mean")};
}

/// From a sparsesr.plan.Chain.
Chain to_chain(py::handle chain, Pair from, Pair to, bool is_coarse) {
    const py::object recipe = chain.attr("recipe");
    Chain result{
        Rect::of_size(from.first, from.second),
        Rect::of_size(to.first, to.second),
        {to_noise(chain.attr("noise")), is_coarse},
        to_denoiser(recipe, choice<Denoiser::Kind>(chain.attr("denoise"), {"none", "nlm", "halved"})),
        to_base(recipe),
        {},
        {}};
    result.denoise.detail = field<const Detail*>(chain, "halved");
    for (const auto& [scale, detail] : field<std::vector<std::pair<int, const Detail*>>>(chain, "passes"))
        result.passes.push_back({scale, detail});
    if (const auto weight = field<std::optional<float>>(chain, "constraint"))
        result.constraint = {result.base.blur, *weight};
    return result;
}

Plan to_plan(py::iterable chains, Pair from, Pair to, bool is_coarse) {
    Plan result;
    for (const py::handle chain : chains) result.chains.push_back(to_chain(chain, from, to, is_coarse));
    return result;
}

/// `bands` is a sparsesr.calibration.Bands.
Source to_source(py::handle bands, const py::array& image, const std::optional<py::array>& mask,
                 Pair origin) {
    const auto mode = field<std::string>(bands, "mode");
    Source source{to_view(image, origin),
                  {},
                  mode.starts_with("rgb")   ? Source::rgb
                  : mode.starts_with("bgr") ? Source::bgr
                                            : Source::independent,
                  mode.ends_with("a"),
                  field<std::optional<double>>(bands, "nodata"),
                  {}};
    if (mask) source.mask = to_view(*mask, origin);
    for (const auto& [offset, span] : field<std::vector<std::pair<double, double>>>(bands, "levels"))
        source.levels.push_back({offset, span});
    return source;
}

}  // namespace

ImageView to_view(const py::array& array, Pair origin) {
    const py::ssize_t y = array.ndim() - 3;
    ImageView view{static_cast<char*>(const_cast<void*>(array.data())),
                   to_type(array.dtype()),
                   !field<bool>(array.dtype(), "isnative"),
                   {{origin.first, origin.first + int(array.shape(y))},
                    {origin.second, origin.second + int(array.shape(y + 1))}},
                   int(array.shape(y + 2)),
                   {0},
                   array.strides(y),
                   array.strides(y + 1),
                   array.strides(y + 2)};
    for (py::ssize_t axis = 0; axis < y; ++axis)
        for (const std::ptrdiff_t start : std::exchange(view.pages, {}))
            for (py::ssize_t i = 0; i < array.shape(axis); ++i)
                view.pages.push_back(start + i * array.strides(axis));
    return view;
}

Denoiser to_denoiser(py::handle recipe, Denoiser::Kind kind) {
    const py::object nlm = recipe.attr("nlm");
    return {kind,
            field<int>(nlm, "patch"),
            field<int>(nlm, "search"),
            field<float>(nlm, "strength"),
            field<float>(nlm, "power"),
            field<float>(nlm, "geometric")};
}

Base to_base(py::handle recipe) {
    const py::object tv = recipe.attr("tv"), patches = recipe.attr("patches");
    return {choice<Base::Kind>(recipe.attr("base"), {"bicubic", "bilinear", "nearest", "tv", "means"}),
            to_kernel(recipe.attr("blur")),
            field<float>(tv, "weight"),
            field<float>(tv, "per_sigma"),
            field<int>(tv, "iterations"),
            {field<int>(patches, "size"), field<int>(patches, "step")}};
}

void bind_pipeline(py::module_& module) {
    py::class_<Detail>(module, "Detail", py::module_local());
    py::class_<NoiseEstimator>(module, "NoiseEstimator", py::module_local())
        .def(py::init<std::vector<Matrix>>());

    py::class_<Plan>(module, "Plan", py::module_local())
        .def(py::init(&to_plan))
        .def("render",
             [](const Plan& plan, py::handle bands, const py::array& image, std::optional<py::array> mask,
                Pair origin, const py::array& output, Pair output_origin, py::handle job) {
                 const Source source = to_source(bands, image, mask, origin);
                 const ImageView view = to_view(output, output_origin);
                 compute(job, [&] { render(plan, source, view); });
             })
        .def("source_of", [](const Plan& plan, Pair rows, Pair columns) {
            const Rect rect = plan.source_of({{rows.first, rows.second}, {columns.first, columns.second}});
            return std::pair(Pair(rect.y.begin, rect.y.end), Pair(rect.x.begin, rect.x.end));
        });
    module.def("measure_levels", [](const py::array& image, int band, std::optional<double> nodata) {
        const ImageView view = to_view(image);
        const py::gil_scoped_release no_gil;
        const Levels levels = measure_levels(view, band, nodata);
        return std::pair(levels.offset, levels.span);
    });
    module.def("survey_noise", [](const NoiseEstimator& estimator, py::handle bands, const py::array& image,
                                  bool expects_noise, py::handle job) {
        const Source source = to_source(bands, image, {}, {0, 0});
        std::vector<std::tuple<float, int, float, float>> noises;
        for (const Noise noise : compute(job, [&] { return survey_noise(source, estimator, expects_noise); }))
            noises.emplace_back(noise.sigma, int(noise.kind), noise.photon, noise.mean);
        return noises;
    });
}

}  // namespace sparsesr::bindings
