//===- SystemLinux.cpp - The runtime's calls to Linux ---------------------===//

#include "Failure.h"
#include "System.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

using namespace ngdialect;
namespace fs = std::filesystem;

/// Passes on the result of a system call that returns a negative number on failure.
template <typename Result>
static Result check(Result result, const char *action) {
  if (result < 0)
    throw Failure(NG_UNAVAILABLE, "cannot ", action, ": ", std::strerror(errno));
  return result;
}

namespace {
struct Descriptor {
  explicit Descriptor(int number) : number(number) {}
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() { close(number); }

  struct stat getStatus() const {
    struct stat status;
    check(fstat(number, &status), "examine the file");
    return status;
  }

  int number;
};
} // namespace

//===----------------------------------------------------------------------===//
// Files and memory
//===----------------------------------------------------------------------===//

sys::MappedFile::MappedFile(const char *path) {
  Descriptor file(check(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), "open the file"));
  struct stat status = file.getStatus();
  if (!S_ISREG(status.st_mode))
    throw Failure(NG_INVALID_ARTIFACT, "not a regular file");
  if (status.st_size == 0)
    return;
  void *address = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.number, 0);
  check(address == MAP_FAILED ? -1 : 0, "map the file");
  bytes = {static_cast<const char *>(address), size_t(status.st_size)};
}

sys::MappedFile::~MappedFile() {
  if (!bytes.empty())
    munmap(const_cast<char *>(bytes.data()), bytes.size());
}

void sys::releaseMappedPages(std::span<const char> bytes) {
  size_t lead = reinterpret_cast<uintptr_t>(bytes.data()) % getpagesize();
  madvise(const_cast<char *>(bytes.data() - lead), bytes.size() + lead, MADV_DONTNEED);
}

sys::Memory sys::allocate(size_t byteCount) {
  // Huge pages gain nothing measurable, and a virtual machine can take milliseconds to supply one.
  size_t paddedCount = (byteCount + NG_ALIGNMENT - 1) / NG_ALIGNMENT * NG_ALIGNMENT;
  return Memory(static_cast<char *>(std::aligned_alloc(NG_ALIGNMENT, paddedCount)));
}

//===----------------------------------------------------------------------===//
// Shared libraries
//===----------------------------------------------------------------------===//

sys::SharedLibrary::SharedLibrary(const std::string &path, int flags)
    : handle(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | flags), dlclose) {
  if (!handle)
    throw Failure(NG_UNAVAILABLE, "cannot load ", dlerror());
}

sys::SharedLibrary sys::SharedLibrary::openPermanently(const std::string &path) {
  return {path, RTLD_NODELETE};
}

/// dlopen answers a path that it knows with the library that it loaded then, and descriptor numbers
/// are reused. So this path also spells the file's inode number, in separators that change nothing.
static std::string getUniquePath(const Descriptor &file) {
  // A debugger would take `self` to mean itself.
  std::string path = fs::canonical("/proc/self/fd").string() + "/";
  for (ino_t bits = file.getStatus().st_ino; bits != 0; bits >>= 1)
    path += bits & 1 ? "./" : "/";
  return path + std::to_string(file.number);
}

sys::SharedLibrary sys::SharedLibrary::openImage(std::span<const char> image) {
  // Code is linked without libraries, and finds the math and conversion routines that it calls in
  // the global scope. They are not there if the runtime itself was opened privately, as by Python.
  static const SharedLibrary dependencies[] = {{"libm.so.6", RTLD_GLOBAL | RTLD_NODELETE},
                                               {"libgcc_s.so.1", RTLD_GLOBAL | RTLD_NODELETE}};
  Descriptor file(check(memfd_create("ngdialect-model", MFD_CLOEXEC), "make a file for the code"));
  while (!image.empty())
    image = image.subspan(check(write(file.number, image.data(), image.size()), "copy the code"));
  return {getUniquePath(file), 0};
}

void *sys::SharedLibrary::getSymbol(const char *name) const {
  void *symbol = dlsym(handle.get(), name);
  if (!symbol)
    throw Failure(NG_INVALID_ARTIFACT, "the loaded code does not define '", name, "'");
  return symbol;
}

const std::string &sys::getRuntimeDirectory() {
  static const std::string directory = [] {
    Dl_info library;
    dladdr(reinterpret_cast<void *>(&getRuntimeDirectory), &library);
    std::error_code ignored;
    return fs::weakly_canonical(library.dli_fname, ignored).parent_path().string();
  }();
  return directory;
}

//===----------------------------------------------------------------------===//
// Processors and threads
//===----------------------------------------------------------------------===//

std::string sys::getArchitecture() {
  utsname system;
  check(uname(&system), "identify the machine");
  return system.machine;
}

/// The CPUs' worth of time that one cgroup allows, rounded up.
static size_t readCpuQuota(const fs::path &group) {
  int64_t quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : SIZE_MAX;
}

/// The tightest quota of this process's cgroups and their ancestors.
static size_t findCpuQuota() {
  size_t quota = SIZE_MAX;
  std::ifstream memberships("/proc/self/cgroup");
  std::string id, controllers, name;
  while (getline(memberships, id, ':') && getline(memberships, controllers, ':') &&
         getline(memberships, name)) {
    // Version 2 has one hierarchy, with no list of controllers.
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    fs::path group = controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    quota = std::min(quota, readCpuQuota(group));
    for (const fs::path &child : fs::path(name).relative_path())
      quota = std::min(quota, readCpuQuota(group /= child));
  }
  return quota;
}

size_t sys::countUsableCpus() {
  cpu_set_t mask;
  size_t count = sched_getaffinity(0, sizeof(mask), &mask) == 0
                     ? CPU_COUNT(&mask)
                     : std::max(1u, std::thread::hardware_concurrency());
  return std::min(count, findCpuQuota());
}

void sys::sleepWhileEqual(std::atomic<uint32_t> &word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

void sys::wakeAll(std::atomic<uint32_t> &word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void sys::onFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
  pthread_atfork(before, inParent, inChild);
}
