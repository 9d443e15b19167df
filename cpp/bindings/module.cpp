#include "bindings/convert.h"

PYBIND11_MODULE(SPARSESR_MODULE, module) {
    using namespace sparsesr::bindings;
    bind_pipeline(module);
    bind_imaging(module);
    bind_restore(module);
    bind_sparse(module);
    bind_patches(module);
    bind_unrolled(module);
    bind_training(module);
}
