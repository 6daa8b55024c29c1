//===- ThreadPool.h - The threads that kernels and libraries share --------===//

#ifndef NGDIALECT_LIB_RUNTIME_THREADPOOL_H
#define NGDIALECT_LIB_RUNTIME_THREADPOOL_H

#include "ngdialect/Runtime/ABI.h"

namespace ngdialect {

/// Returns the process's pool of `count` threads, which lives for good. Its workers start when it
/// first has work, in a forked child too.
NgThreads &getThreadPool(size_t count);

/// NgThreads::parallelFor for a callable that takes `begin` and `end`.
template <typename Body>
void parallelFor(NgThreads &threads, int64_t itemCount, Body body) {
  auto invoke = [](void *closure, int64_t begin, int64_t end) {
    (*static_cast<Body *>(closure))(begin, end);
  };
  threads.parallelFor(&threads, itemCount, invoke, &body);
}

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_THREADPOOL_H
