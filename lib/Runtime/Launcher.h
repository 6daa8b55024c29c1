//===- Launcher.h - Shares a kernel's work items among threads ------------===//

#ifndef NGDIALECT_LIB_RUNTIME_LAUNCHER_H
#define NGDIALECT_LIB_RUNTIME_LAUNCHER_H

#include "System.h"
#include "ngdialect/Runtime/ABI.h"

#include <atomic>
#include <span>
#include <vector>

namespace ngdialect {

/// Each thread starts with an even share of the items, so that its data stays in its core's cache
/// from one kernel to the next. Cores differ in speed, though, so in a long kernel a thread that is
/// done takes over the end of another's share.
class Launcher {
public:
  explicit Launcher(NgThreads &threads);

  void launch(NgKernel kernel, const NgWord *arguments);

  /// The scratch memory of all threads. Its data is null if there was no memory.
  std::span<char> getScratch() const { return {scratch.get(), shares.size() * NG_SCRATCH_BYTES}; }
  /// How many elements guards have redone since this was last asked.
  uint64_t takeRedoneCount();

private:
  struct Items {
    uint32_t begin = 0, end = 0;
  };
  /// The items of a share that nobody has started. Each has its cache lines to itself.
  struct alignas(128) Share {
    /// Takes a part of them from the front, or half from the back. It may be empty.
    Items claim(bool isOwner);

    std::atomic<uint64_t> waiting = 0;
  };
  struct Job;

  void runShare(const Job &job, size_t share);

  NgThreads &threads;
  std::vector<Share> shares;
  sys::Memory scratch;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_LAUNCHER_H
