#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#if defined(_OPENMP) && defined(__linux__)
#include <omp.h>
#include <pthread.h>
#endif
#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace sparsesr {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kPollInterval = std::chrono::milliseconds(25);

/// Sets the handling of denormals for a scope. Only x86 is slow on them.
class Denormals {
public:
#if defined(__SSE2__) || defined(_M_X64)
    explicit Denormals(bool flush) : saved_(_mm_getcsr()) {
        constexpr unsigned kFlush = 0x8040;
        _mm_setcsr(flush ? saved_ | kFlush : saved_ & ~kFlush);
    }
    ~Denormals() { _mm_setcsr(saved_); }

private:
    unsigned saved_;
#else
    explicit Denormals(bool) {}
#endif
};

struct Job {
    int threads;
    const std::function<void(double)>& poll;
    Clock::time_point next_poll = Clock::now() + kPollInterval;
    std::atomic<bool> failed{false};
    std::atomic<double> share{0};
};

struct Role {
    Job* job = nullptr;
    bool polls = false, in_loop = false;
};
thread_local Role role;

class RoleScope {
public:
    explicit RoleScope(Role next) : saved_(std::exchange(role, next)) {}
    ~RoleScope() { role = saved_; }

private:
    Role saved_;
    Denormals denormals_{true};
};

/// Unwinds a thread after another one has failed.
struct Abandoned {};

#if defined(_OPENMP)
#if defined(__linux__)
// libgomp hangs in a forked child unless its threads were let go first.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

void run_team(int size, const std::function<void()>& member) {
#pragma omp parallel num_threads(size)
    member();
}
#else
void run_team(int size, const std::function<void()>& member) {
    std::vector<std::thread> others;
    others.reserve(size);
    try {
        while (int(others.size()) < size - 1) others.emplace_back(member);
    } catch (const std::system_error&) {
        // The threads that did start share the work.
    }
    member();
    for (std::thread& other : others) other.join();
}
#endif

}  // namespace

void run_job(int threads, const std::function<void(double)>& poll, const std::function<void()>& work) {
    Job job{threads, poll};
    const RoleScope scope({&job, true, false});
    work();
}

void cancellation_point() {
    const Role own = role;
    if (!own.job) return;
    if (own.job->failed) throw Abandoned{};
    if (!own.polls || Clock::now() < own.job->next_poll) return;
    const Denormals callers_rules(false);
    own.job->poll(own.job->share);
    own.job->next_poll = Clock::now() + kPollInterval;
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
    if (!role.job || role.in_loop) {
        for (std::size_t index = 0; index < count; ++index) body(index);
        return;
    }
    Job& job = *role.job;
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<std::size_t> next{0}, finished{0};
    std::exception_ptr error;
    std::once_flag first_error;
    const auto member = [&] {
        const RoleScope scope({&job, std::this_thread::get_id() == caller, true});
        try {
            for (std::size_t index; (index = next++) < count;) {
                cancellation_point();
                body(index);
                job.share = double(++finished) / double(count);
            }
        } catch (...) {
            std::call_once(first_error, [&] { error = std::current_exception(); });
            job.failed = true;
        }
    };
    const int size = int(std::min<std::size_t>(job.threads, count));
    size > 1 ? run_team(size, member) : member();
    if (error) std::rethrow_exception(error);
}

}  // namespace sparsesr
