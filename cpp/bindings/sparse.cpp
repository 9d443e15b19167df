#include "bindings/convert.h"
#include "sparse/coding.h"
#include "sparse/learning.h"

namespace sparsesr::bindings {
namespace {

/// (values, atoms, starts), as SciPy's compressed rows.
py::tuple to_arrays(const Codes& codes) {
    py::array_t<float> values(codes.entries.size());
    py::array_t<int> atoms(codes.entries.size());
    float* value = values.mutable_data();
    int* atom = atoms.mutable_data();
    for (const Codes::Entry entry : codes.entries) {
        *value++ = entry.value;
        *atom++ = entry.atom;
    }
    return py::make_tuple(values, atoms, py::array_t<std::size_t>(codes.starts.size(), codes.starts.data()));
}

py::tuple to_pair(const Learned& learned) { return py::make_tuple(learned.dictionary, learned.errors); }

}  // namespace

void bind_sparse(py::module_& module) {
    module.def("omp", [](ConstRows signals, ConstRows atoms, int sparsity, float error, py::handle job) {
        return to_arrays(compute(job, [&] { return omp(Dictionary(atoms), signals, sparsity, error); }));
    });
    module.def("lasso", [](ConstRows signals, ConstRows atoms, float alpha, float tolerance, py::handle job) {
        return to_arrays(compute(job, [&] { return lasso(Dictionary(atoms), signals, alpha, tolerance); }));
    });
    module.def("ksvd", [](ConstRows signals, int atoms, int sparsity, int iterations, std::uint64_t seed,
                          py::handle job) {
        return to_pair(compute(job, [&] { return ksvd(signals, atoms, sparsity, iterations, seed); }));
    });
    module.def("learn_dictionary", [](ConstRows signals, int atoms, float alpha, int iterations,
                                      std::uint64_t seed, py::handle job) {
        return to_pair(
            compute(job, [&] { return learn_dictionary(signals, atoms, alpha, iterations, seed); }));
    });
}

}  // namespace sparsesr::bindings
