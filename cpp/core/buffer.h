#pragma once

#include <cstddef>
#include <cstring>
#include <memory>

namespace sparsesr {

/// Hands a block back to the thread's cache. Fresh pages cost more than the work on a small tile.
struct Recycle {
    std::size_t bytes = 0;
    void operator()(void* block) const noexcept;
};

/// At least `bytes` bytes, aligned to a cache line, with any contents.
std::unique_ptr<void, Recycle> allocate(std::size_t bytes);

/// Scratch memory for plain values.
template <class T>
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(std::size_t count) : block_(allocate(count * sizeof(T))) {}

    static Buffer zeros(std::size_t count) {
        Buffer buffer(count);
        std::memset(buffer.block_.get(), 0, count * sizeof(T));
        return buffer;
    }

    T* data() const { return static_cast<T*>(block_.get()); }
    T& operator[](std::ptrdiff_t index) const { return data()[index]; }

private:
    std::unique_ptr<void, Recycle> block_;
};

}  // namespace sparsesr
