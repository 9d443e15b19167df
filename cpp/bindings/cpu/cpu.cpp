// A module of its own, built for the oldest CPU, that says which of the others may be loaded.

#include <Python.h>

#include <array>

#if defined(SPARSESR_HAS_CPUID) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(SPARSESR_HAS_CPUID)
#include <cpuid.h>
#endif

namespace {

#if defined(SPARSESR_HAS_CPUID)
/// eax, ebx, ecx and edx.
std::array<unsigned, 4> cpuid(unsigned leaf) {
    std::array<unsigned, 4> registers{};
#if defined(_MSC_VER)
    __cpuidex(reinterpret_cast<int*>(registers.data()), int(leaf), 0);
#else
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
#endif
    return registers;
}

/// Which registers the operating system saves.
unsigned saved_state() {
#if defined(_MSC_VER)
    return unsigned(_xgetbv(0));
#else
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#endif
}

bool has(unsigned flags, std::initializer_list<int> bits) {
    for (const int bit : bits)
        if (!(flags >> bit & 1)) return false;
    return true;
}

/// 1 for the baseline, 2 with x86-64-v3, and 3 with x86-64-v4 and VNNI.
int usable_builds() {
    // SSE3, SSSE3, FMA, CMPXCHG16B, SSE4.1, SSE4.2, MOVBE, POPCNT, OSXSAVE, AVX, F16C
    if (cpuid(0)[0] < 7 || !has(cpuid(1)[2], {0, 9, 12, 13, 19, 20, 22, 23, 27, 28, 29})) return 1;
    // BMI1, AVX2, BMI2; LZCNT; the XMM and YMM registers
    if (!has(cpuid(7)[1], {3, 5, 8}) || !has(cpuid(0x80000001)[2], {5}) || !has(saved_state(), {1, 2}))
        return 1;
    // AVX-512 F, DQ, CD, BW and VL; VNNI; the mask and ZMM registers
    return has(cpuid(7)[1], {16, 17, 28, 30, 31}) && has(cpuid(7)[2], {11}) && has(saved_state(), {5, 6, 7})
               ? 3
               : 2;
}
#else
int usable_builds() { return 1; }
#endif

PyObject* instruction_sets(PyObject*, PyObject*) {
    const char* const formats[] = {"(s)", "(ss)", "(sss)"};
    return Py_BuildValue(formats[usable_builds() - 1], "baseline", "avx2", "avx512");
}

PyMethodDef methods[] = {{"instruction_sets", instruction_sets, METH_NOARGS, nullptr}, {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__cpu() { return PyModuleDef_Init(&definition); }
