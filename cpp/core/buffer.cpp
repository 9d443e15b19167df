#include "core/buffer.h"

#include <algorithm>
#include <array>
#include <new>

namespace sparsesr {
namespace {

constexpr std::align_val_t kAlignment{64};
// A reused block would hide overruns; MinGW frees a thread's variables before it runs their destructors.
#if defined(__SANITIZE_ADDRESS__) || defined(__MINGW32__)
constexpr std::size_t kCacheBytes = 0;
#else
constexpr std::size_t kCacheBytes = std::size_t{24} << 20;
#endif

struct Block {
    void* memory;
    std::size_t bytes;
};

/// The blocks that this thread freed last, oldest first.
struct Cache {
    std::array<Block, 96> blocks;
    std::size_t count = 0, bytes = 0;

    Block take(std::size_t index) {
        const Block block = blocks[index];
        std::copy(blocks.begin() + index + 1, blocks.begin() + count, blocks.begin() + index);
        --count;
        bytes -= block.bytes;
        return block;
    }
    void drop_oldest() { ::operator delete(take(0).memory, kAlignment); }
    ~Cache() {
        while (count) drop_oldest();
    }
};

thread_local Cache cache;

}  // namespace

void Recycle::operator()(void* block) const noexcept {
    if (bytes >= kCacheBytes) return ::operator delete(block, kAlignment);
    Cache& own = cache;
    while (own.count == own.blocks.size() || own.bytes + bytes > kCacheBytes) own.drop_oldest();
    own.blocks[own.count++] = {block, bytes};
    own.bytes += bytes;
}

std::unique_ptr<void, Recycle> allocate(std::size_t bytes) {
    if (bytes >= kCacheBytes) return {::operator new(bytes, kAlignment), Recycle{bytes}};
    Cache& own = cache;
    for (std::size_t i = own.count; i--;) {
        if (own.blocks[i].bytes < bytes || own.blocks[i].bytes > bytes + bytes / 2) continue;
        const Block block = own.take(i);
        return {block.memory, Recycle{block.bytes}};
    }
    return {::operator new(bytes, kAlignment), Recycle{bytes}};
}

}  // namespace sparsesr
