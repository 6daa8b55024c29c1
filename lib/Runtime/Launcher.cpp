//===- Launcher.cpp - Shares a kernel's work items among threads ----------===//

#include "Launcher.h"

#include "ThreadPool.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

using namespace ngdialect;

/// If half a share takes less, moving items and their data would cost more than waiting does.
constexpr std::chrono::microseconds kMinTimeToBalance(12);
constexpr int64_t kMinItemsToBalance = 4;

struct Launcher::Job {
  NgKernel kernel;
  const NgWord *arguments;
  int64_t itemCount, shareCount;
};

Launcher::Launcher(NgThreads &threads)
    : threads(threads), shares(threads.count),
      // Pages that no kernel touches take no memory.
      scratch(sys::allocate(shares.size() * NG_SCRATCH_BYTES)) {}

Launcher::Items Launcher::Share::claim(bool isOwner) {
  uint64_t seen = waiting.load(std::memory_order_relaxed);
  while (true) {
    auto [begin, end] = std::bit_cast<Items>(seen);
    uint32_t count = end - begin, cut = isOwner ? begin + (count + 7) / 8 : end - count / 2;
    Items front{begin, cut}, back{cut, end}, taken = isOwner ? front : back;
    if (taken.begin == taken.end ||
        waiting.compare_exchange_weak(seen, std::bit_cast<uint64_t>(isOwner ? back : front),
                                      std::memory_order_relaxed))
      return taken;
  }
}

void Launcher::runShare(const Job &job, size_t share) {
  char *memory = scratch.get() + share * NG_SCRATCH_BYTES;
  int64_t start = job.itemCount * share / job.shareCount;
  int64_t end = job.itemCount * (share + 1) / job.shareCount, middle = (start + end) / 2;
  auto run = [&](int64_t begin, int64_t end) {
    job.kernel(job.arguments, begin, end, memory, start);
  };
  if (end - start < kMinItemsToBalance || !std::in_range<int32_t>(job.itemCount))
    return run(start, end);
  auto startTime = std::chrono::steady_clock::now();
  run(start, middle);
  if (std::chrono::steady_clock::now() - startTime < kMinTimeToBalance)
    return run(middle, end);

  auto runAll = [&](Items items) {
    shares[share].waiting.store(std::bit_cast<uint64_t>(items), std::memory_order_relaxed);
    while (items = shares[share].claim(/*isOwner=*/true), items.begin < items.end)
      run(items.begin, items.end);
  };
  runAll({uint32_t(middle), uint32_t(end)});
  for (int64_t distance = 1; distance < job.shareCount; ++distance) {
    Share &other = shares[(share + distance) % job.shareCount];
    for (Items items; items = other.claim(/*isOwner=*/false), items.begin < items.end;) {
      start = items.begin;
      runAll(items);
    }
  }
}

void Launcher::launch(NgKernel kernel, const NgWord *arguments) {
  int64_t itemCount = kernel(arguments, 0, 0, nullptr, 0);
  Job job{kernel, arguments, itemCount, std::min(itemCount, threads.count)};
  parallelFor(threads, job.shareCount, [this, job](int64_t first, int64_t last) {
    // The pool is busy with another caller, or there is nothing to share.
    if (last - first == job.shareCount)
      job.kernel(job.arguments, 0, job.itemCount, scratch.get(), 0);
    else
      for (int64_t share = first; share < last; ++share)
        runShare(job, share);
  });
}

uint64_t Launcher::takeRedoneCount() {
  uint64_t total = 0;
  for (size_t offset = 0; offset < getScratch().size(); offset += NG_SCRATCH_BYTES)
    // Reading alone leaves the cache line with its thread.
    if (auto *counter = reinterpret_cast<uint64_t *>(scratch.get() + offset); *counter != 0)
      total += std::exchange(*counter, 0);
  return total;
}
