//===- ThreadPool.cpp - The threads that kernels and libraries share ------===//
//
// Each worker watches a mailbox of one cache line, so a hand-off moves that line there and back.
// The caller posts a range to each mailbox, runs the first range itself, and then takes back any
// that no worker has claimed. Workers therefore only ever speed a job up: it also finishes if they
// are asleep, descheduled, or were never started.
//
//===----------------------------------------------------------------------===//

#include "ThreadPool.h"

#include "Processor.h"
#include "System.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

using namespace ngdialect;

namespace {

using Body = void (*)(void *closure, int64_t begin, int64_t end);

/// Some tens of microseconds. Any longer would starve a thread that shares this one's core.
constexpr int kSpinCount = 1024;
/// Long enough to bridge a model's serial steps and the gap between back-to-back calls.
constexpr std::chrono::milliseconds kTimeBeforeSleep(2);
/// Two lines, since cores prefetch them in pairs.
constexpr size_t kSharingDistance = 128;

struct alignas(kSharingDistance) Mailbox {
  enum State { Empty, Posted, Claimed };

  bool holds(State expected) const { return state.load() == expected; }

  /// Runs the posted range, unless there is none or another thread is first.
  bool tryRun() {
    State expected = Posted;
    if (!holds(Posted) || !state.compare_exchange_strong(expected, Claimed))
      return false;
    body(closure, begin, end);
    state.store(Empty, std::memory_order_release);
    return true;
  }

  std::atomic<State> state = Empty;
  Body body = nullptr;
  void *closure = nullptr;
  int64_t begin = 0;
  int64_t end = 0;
};

template <typename Condition>
bool spinUntil(Condition isMet) {
  for (int spin = 0; spin < kSpinCount; ++spin, relaxCpu())
    if (isMet())
      return true;
  return false;
}

class ThreadPool : public NgThreads {
public:
  explicit ThreadPool(size_t threadCount) : mailboxes(threadCount - 1) {
    count = threadCount;
    parallelFor = [](NgThreads *pool, int64_t itemCount, Body body, void *closure) {
      static_cast<ThreadPool *>(pool)->run(itemCount, body, closure);
    };
  }

  /// A forked child has no workers, and none of the callers that were using them.
  void forgetThreads() {
    for (Mailbox &mailbox : mailboxes)
      mailbox.state = Mailbox::Empty;
    hasWorkers = false;
    isBusy = false;
  }

private:
  void run(int64_t itemCount, Body body, void *closure);
  void startWorkers();
  [[noreturn]] void work(size_t worker);
  void awaitPost(const Mailbox &mailbox);

  std::vector<Mailbox> mailboxes;
  alignas(kSharingDistance) std::atomic<bool> isBusy = false;
  /// Guarded by `isBusy`.
  bool hasWorkers = false;
  std::atomic<uint32_t> hasSleepers = false;
};

struct PoolRegistry {
  std::mutex mutex;
  std::map<size_t, ThreadPool> pools;
};

} // namespace

void ThreadPool::run(int64_t itemCount, Body body, void *closure) {
  int64_t rangeCount = std::min(itemCount, count);
  if (rangeCount <= 0)
    return;
  if (rangeCount == 1 || isBusy.exchange(true, std::memory_order_acquire))
    return body(closure, 0, itemCount);
  if (!hasWorkers)
    startWorkers();

  int64_t quotient = itemCount / rangeCount, remainder = itemCount % rangeCount;
  auto getStart = [&](int64_t range) { return range * quotient + std::min(range, remainder); };
  std::span<Mailbox> posted(mailboxes.data(), rangeCount - 1);
  for (int64_t range = 1; Mailbox &mailbox : posted) {
    mailbox.body = body;
    mailbox.closure = closure;
    mailbox.begin = getStart(range);
    mailbox.end = getStart(++range);
    mailbox.state.store(Mailbox::Posted, std::memory_order_release);
  }
  // Without a fence this can miss a worker that is just falling asleep. That only costs its help
  // with this one job, while a fence would stall every job.
  if (hasSleepers.load(std::memory_order_relaxed)) {
    hasSleepers = false;
    sys::wakeAll(hasSleepers);
  }

  body(closure, 0, getStart(1));
  for (Mailbox &mailbox : posted)
    mailbox.tryRun();
  for (Mailbox &mailbox : posted) {
    auto isDone = [&] { return mailbox.holds(Mailbox::Empty); };
    if (!spinUntil(isDone))
      while (!isDone())
        std::this_thread::yield();
  }
  isBusy.store(false, std::memory_order_release);
}

void ThreadPool::startWorkers() {
  hasWorkers = true;
  try {
    for (size_t worker = 0; worker < mailboxes.size(); ++worker)
      std::thread(&ThreadPool::work, this, worker).detach();
  } catch (const std::exception &) {
    // The threads that did start take the ranges of those that could not.
  }
}

void ThreadPool::work(size_t worker) {
  while (true) {
    awaitPost(mailboxes[worker]);
    // Stopping at the first neighbour that needs no help leaves the other cache lines alone.
    for (size_t next = worker; mailboxes[next].tryRun();)
      next = (next + 1) % mailboxes.size();
  }
}

/// Also returns on waking, since more jobs are then likely even if this one has been taken.
void ThreadPool::awaitPost(const Mailbox &mailbox) {
  auto isPosted = [&] { return mailbox.holds(Mailbox::Posted); };
  if (spinUntil(isPosted))
    return;
  auto deadline = std::chrono::steady_clock::now() + kTimeBeforeSleep;
  do {
    std::this_thread::yield();
    if (isPosted())
      return;
  } while (std::chrono::steady_clock::now() < deadline);
  hasSleepers = true;
  if (!isPosted())
    sys::sleepWhileEqual(hasSleepers, true);
}

/// Never destroyed, because the workers outlive `main`.
static PoolRegistry &getRegistry() {
  static PoolRegistry *registry = [] {
    sys::onFork([] { getRegistry().mutex.lock(); }, [] { getRegistry().mutex.unlock(); },
                [] {
                  for (auto &[count, pool] : getRegistry().pools)
                    pool.forgetThreads();
                  getRegistry().mutex.unlock();
                });
    return new PoolRegistry;
  }();
  return *registry;
}

NgThreads &ngdialect::getThreadPool(size_t count) {
  PoolRegistry &registry = getRegistry();
  std::lock_guard lock(registry.mutex);
  return registry.pools.try_emplace(count, count).first->second;
}
