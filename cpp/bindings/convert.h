#pragma once

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "core/parallel.h"
#include "pipeline/samples.h"
#include "pipeline/stages.h"

/// Python checks shapes and values; these files only convert.
namespace sparsesr::bindings {

namespace py = pybind11;

template <class T>
T field(py::handle settings, const char* name) {
    return settings.attr(name).cast<T>();
}

/// Which of `names` a string field holds, as an enumeration in the same order.
template <class Enum>
Enum choice(py::handle value, std::initializer_list<const char*> names) {
    const auto found = std::find(names.begin(), names.end(), value.cast<std::string>());
    if (found == names.end()) throw py::value_error("unknown choice " + value.cast<std::string>());
    return Enum(found - names.begin());
}

/// Runs `work` without the GIL. `job` is a sparsesr._native.Job: it gives the threads, and its progress
/// callback or Ctrl-C stops the work.
template <class Work>
auto compute(py::handle job, Work work) {
    const int threads = field<int>(job, "threads");
    const py::object progress = job.attr("progress");
    const auto poll = [&](double share) {
        const py::gil_scoped_acquire gil;
        if (PyErr_CheckSignals()) throw py::error_already_set();
        if (!progress.is_none()) progress(share);
    };
    const py::gil_scoped_release no_gil;
    if constexpr (std::is_void_v<decltype(work())>) {
        run_job(threads, poll, work);
    } else {
        std::optional<decltype(work())> result;
        run_job(threads, poll, [&] { result.emplace(work()); });
        return std::move(*result);
    }
}

inline Matrix to_matrix(const Plane& plane) { return plane.pixels(); }

/// A kernel's name, or a Gaussian's width.
inline Kernel to_kernel(py::handle blur) {
    if (!py::isinstance<py::str>(blur)) return {Kernel::gaussian, blur.cast<float>()};
    if (blur.cast<std::string>() == "none") return {Kernel::nearest};
    return {choice<Kernel::Shape>(blur, {"bicubic", "bilinear", "lanczos", "area", "gaussian", "nearest"})};
}

inline NoiseKind to_noise_kind(py::handle name) {
    return choice<NoiseKind>(name, {"white", "camera", "jpeg"});
}

inline CoderShape to_shape(py::handle unrolled, int scale) {
    return {field<int>(unrolled, "features"), field<int>(unrolled, "codes"), field<int>(unrolled, "steps"),
            scale};
}

/// Recipes state σ in levels of 255.
inline std::vector<float> to_sigmas(py::handle levels) {
    auto sigmas = levels.cast<std::vector<float>>();
    for (float& sigma : sigmas) sigma /= 255;
    return sigmas;
}

inline NoiseLevels to_levels(py::handle unrolled) {
    return {{to_sigmas(unrolled.attr("white")), to_sigmas(unrolled.attr("camera")),
             to_sigmas(unrolled.attr("jpeg"))}};
}

PatchSettings to_patches(py::handle recipe, int scale);
Denoiser to_denoiser(py::handle recipe, Denoiser::Kind kind);
Base to_base(py::handle recipe);
/// An array of shape (..., Y, X, bands) whose corner lies at `origin` in the whole image.
ImageView to_view(const py::array& array, std::pair<int, int> origin = {0, 0});

void bind_imaging(py::module_& module);
void bind_restore(py::module_& module);
void bind_sparse(py::module_& module);
void bind_patches(py::module_& module);
void bind_unrolled(py::module_& module);
void bind_pipeline(py::module_& module);
void bind_training(py::module_& module);

}  // namespace sparsesr::bindings
