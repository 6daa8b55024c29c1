//===- ThreadPoolTest.cpp - The pool under contention, nesting and fork ---===//

#include "ThreadPool.h"
#include "System.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

#include <sched.h>
#include <unistd.h>

using namespace ngdialect;

static bool visitsEachItemOnce(NgThreads &pool, int64_t itemCount) {
  // Not atomic: the pool must order these writes before its return.
  std::vector<int> visits(itemCount);
  parallelFor(pool, itemCount, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item)
      ++visits[item];
  });
  return std::ranges::count(visits, 1) == itemCount;
}

/// Returns only if all of the pool's threads work at once.
static void meetAllThreads(NgThreads &pool) {
  std::latch meeting(pool.count);
  parallelFor(pool, pool.count, [&](int64_t, int64_t) { meeting.arrive_and_wait(); });
}

static bool allOtherThreadsSleep() {
  return std::ranges::all_of(std::filesystem::directory_iterator("/proc/self/task"),
                             [](auto &task) {
                               int id;
                               std::string name;
                               char state;
                               std::ifstream(task.path() / "stat") >> id >> name >> state;
                               return id == gettid() || state == 'S';
                             });
}

static void awaitSleep() {
  while (!allOtherThreadsSleep())
    std::this_thread::yield();
}

TEST(ThreadPoolTest, IsSharedByThreadCount) {
  EXPECT_EQ(&getThreadPool(2), &getThreadPool(2));
  EXPECT_EQ(getThreadPool(3).count, 3);
}

TEST(ThreadPoolTest, CoversEveryItem) {
  for (size_t threadCount : {1, 2, 3, 16})
    for (int64_t itemCount = 0; itemCount < 40; ++itemCount)
      EXPECT_TRUE(visitsEachItemOnce(getThreadPool(threadCount), itemCount)) << itemCount;
}

TEST(ThreadPoolTest, SplitsEvenly) {
  std::vector<int64_t> ends(10);
  parallelFor(getThreadPool(4), 10, [&](int64_t begin, int64_t end) { ends[begin] = end; });
  EXPECT_EQ(ends, (std::vector<int64_t>{3, 0, 0, 6, 0, 0, 8, 0, 10, 0}));
}

TEST(ThreadPoolTest, ServesConcurrentCallers) {
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 4; ++caller)
    callers.emplace_back([] {
      for (int job = 0; job < 20000; ++job)
        ASSERT_TRUE(visitsEachItemOnce(getThreadPool(3), job % 9));
    });
}

TEST(ThreadPoolTest, RunsNestedJobs) {
  NgThreads &pool = getThreadPool(3);
  parallelFor(pool, 3, [&](int64_t, int64_t) { EXPECT_TRUE(visitsEachItemOnce(pool, 10)); });
}

TEST(ThreadPoolTest, SleepsWhenIdleAndWakesForWork) {
  NgThreads &pool = getThreadPool(3);
  EXPECT_TRUE(visitsEachItemOnce(pool, 3));
  awaitSleep();
  meetAllThreads(pool);
}

TEST(ThreadPoolTest, HasWorkersAfterAForkInTheMiddleOfAJob) {
  NgThreads &pool = getThreadPool(3);
  std::latch started(1), forked(1);
  std::jthread caller([&] {
    parallelFor(pool, 3, [&](int64_t begin, int64_t) {
      if (begin == 0)
        started.count_down();
      forked.wait();
    });
  });
  started.wait();
  auto useInChild = [&] {
    meetAllThreads(pool);
    _exit(visitsEachItemOnce(pool, 100) ? EXIT_SUCCESS : EXIT_FAILURE);
  };
  EXPECT_EXIT(useInChild(), testing::ExitedWithCode(EXIT_SUCCESS), "");
  forked.count_down();
}

TEST(ThreadPoolTest, DefaultSizeFollowsTheAffinityMask) {
  std::jthread([] {
    cpu_set_t mask = {};
    CPU_SET(sched_getcpu(), &mask);
    ASSERT_EQ(sched_setaffinity(0, sizeof(mask), &mask), 0);
    EXPECT_EQ(sys::countUsableCpus(), 1u);
  }).join();
}
