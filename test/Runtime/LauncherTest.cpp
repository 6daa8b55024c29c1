//===- LauncherTest.cpp - Sharing work items among uneven threads ---------===//

#include "Launcher.h"
#include "ThreadPool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <thread>

using namespace ngdialect;
using namespace std::chrono_literals;

namespace {
/// A kernel that notes how it is called.
struct Probe {
  explicit Probe(int64_t itemCount) : runCounts(itemCount), runners(itemCount) {}

  void launchOn(Launcher &launcher) {
    auto argument = reinterpret_cast<NgWord>(this);
    launcher.launch(
        [](const NgWord *arguments, int64_t begin, int64_t end, void *scratch, int64_t start) {
          return std::bit_cast<Probe *>(*arguments)->run(begin, end, scratch, start);
        },
        &argument);
  }

  int64_t run(int64_t begin, int64_t end, void *scratch, int64_t start) {
    struct Scratch {
      int64_t redoneCount, start, next;
    };
    for (int64_t item = begin; item < end; ++item) {
      auto &kept = *static_cast<Scratch *>(scratch);
      if (item == start)
        kept.start = start;
      else
        EXPECT_TRUE(kept.start == start && kept.next == item)
            << "the scratch memory of item " << item << " has not seen all from " << start;
      kept.next = item + 1;
      ++kept.redoneCount;
      ++runCounts[item];
      runners[item] = scratch;
      duringItem(item);
    }
    return std::ssize(runCounts);
  }

  bool ranEachItemOnce() const {
    return std::ranges::all_of(runCounts, [](int count) { return count == 1; });
  }

  std::function<void(int64_t item)> duringItem = [](int64_t) {};
  std::vector<std::atomic<int>> runCounts;
  /// The scratch memory that each item had.
  std::vector<std::atomic<void *>> runners;
};
} // namespace

TEST(Launcher, RunsEachItemOnce) {
  for (size_t threadCount : {1, 2, 5}) {
    Launcher launcher(getThreadPool(threadCount));
    // The counters start out undefined.
    launcher.takeRedoneCount();
    for (int64_t itemCount : {0, 1, 3, 8, 21, 1000}) {
      Probe probe(itemCount);
      probe.launchOn(launcher);
      EXPECT_TRUE(probe.ranEachItemOnce()) << itemCount << " on " << threadCount;
      EXPECT_EQ(launcher.takeRedoneCount(), uint64_t(itemCount));
    }
  }
}

TEST(Launcher, RunsEachItemOnceWhenOneThreadIsSlow) {
  Launcher launcher(getThreadPool(4));
  for (int64_t itemCount : {16, 17, 63, 200}) {
    Probe probe(itemCount);
    probe.duringItem = [slow = std::this_thread::get_id()](int64_t) {
      std::this_thread::sleep_for(std::this_thread::get_id() == slow ? 500us : 20us);
    };
    probe.launchOn(launcher);
    EXPECT_TRUE(probe.ranEachItemOnce()) << itemCount;
  }
}

TEST(Launcher, TakesOverTheEndOfASlowShare) {
  constexpr int64_t kShareSize = 64, kLast = kShareSize - 1;
  Launcher launcher(getThreadPool(2));
  Probe probe(2 * kShareSize);
  auto await = [&](int64_t item) {
    while (probe.runCounts[item] == 0)
      std::this_thread::sleep_for(100us);
  };
  probe.duringItem = [&](int64_t item) {
    // A share offers its second half, if the first took long.
    if (item == 0)
      std::this_thread::sleep_for(1ms);
    if (item == kShareSize) {
      std::this_thread::sleep_for(1ms);
      await(kShareSize / 2);
    }
    if (item == kShareSize / 2)
      await(kLast);
  };
  probe.launchOn(launcher);
  EXPECT_TRUE(probe.ranEachItemOnce());
  EXPECT_NE(probe.runners[0], probe.runners[kShareSize]);
  EXPECT_EQ(probe.runners[kLast], probe.runners[kShareSize]);
}
