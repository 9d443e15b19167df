#pragma once

#include <cstddef>
#include <functional>

namespace sparsesr {

/// Runs `work` with `threads` threads for its parallel loops, and with denormals flushed.
///
/// Every few hundredths of a second, `poll` is called on this thread with the finished share of the
/// current loop. If it throws, all threads stop and the exception comes out of here.
void run_job(int threads, const std::function<void(double)>& poll, const std::function<void()>& work);

/// Calls body(0) … body(count − 1) on the job's threads, and rethrows the first exception.
/// Outside a job, or inside another loop, it is a plain loop.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

/// A place where a long computation may be stopped.
void cancellation_point();

}  // namespace sparsesr
