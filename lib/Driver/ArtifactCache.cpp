//===- ArtifactCache.cpp - Compiled models, kept between runs -------------===//
//
// An entry is two files named after a hash of the recipe: the artifact, and a stamp with the
// fingerprints of the artifact and of the sources that compiling turned out to read. An entry
// counts only while its stamp holds, so damaged code is never loaded. Both files are replaced by
// renaming, so there are no locks: the worst that a race does is to build again.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Driver/ArtifactCache.h"
#include "ngdialect/Support/ReplaceFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using namespace ngdialect;
namespace fs = llvm::sys::fs;

/// Hashing this much takes well under a millisecond.
constexpr off_t kMaxHashedBytes = 1 << 20;
constexpr uint64_t kMaxFileCount = 4096;
/// pruneCache leaves all other files alone.
constexpr StringLiteral kEntryPrefix = "llvmcache-";
/// The one character that no path holds.
constexpr char kSeparator = '\0';

static std::string hashToHex(StringRef bytes) {
  XXH128_hash_t hash = xxh3_128bits(arrayRefFromStringRef(bytes));
  return formatv("{0:x-16}{1:x-16}", hash.high64, hash.low64);
}

/// Changes whenever the file does. A large file is known by its inode and times, which every write
/// changes. A small one is read, since it can be rewritten within one tick of the clock.
static std::string getFingerprint(const std::string &path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0)
    return "missing";
  if (S_ISREG(status.st_mode) && status.st_size <= kMaxHashedBytes)
    if (auto file = MemoryBuffer::getFile(path))
      return hashToHex((*file)->getBuffer());
  return formatv("{0} {1} {2} {3}.{4} {5}.{6}", status.st_dev, status.st_ino, status.st_size,
                 status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                 status.st_ctim.tv_nsec);
}

/// Lists each file's absolute path and fingerprint.
static std::string makeStamp(ArrayRef<std::string> files) {
  std::string stamp;
  for (const std::string &file : files) {
    SmallString<256> path(file);
    fs::make_absolute(path);
    stamp += std::string(path) + kSeparator + getFingerprint(file) + kSeparator;
  }
  return stamp;
}

static bool stampHolds(const std::string &stampPath) {
  auto file = MemoryBuffer::getFile(stampPath);
  if (!file)
    return false;
  StringRef stamp = (*file)->getBuffer();
  std::vector<std::string> files;
  for (StringRef rest = stamp; !rest.empty(); rest = rest.split(kSeparator).second) {
    auto [path, afterPath] = rest.split(kSeparator);
    files.emplace_back(path);
    rest = afterPath;
  }
  return !files.empty() && makeStamp(files) == stamp;
}

static std::string computeKey(const ArtifactRecipe &recipe) {
  std::string description = makeStamp(recipe.files);
  for (StringRef setting : recipe.settings)
    description += hashToHex(setting);
  return hashToHex(description);
}

/// Makes the folder if need be. It holds code that will run, so only its user may write to it.
static bool preparePrivateDirectory(const std::string &directory) {
  fs::file_status status;
  return !directory.empty() &&
         !fs::create_directories(directory, /*IgnoreExisting=*/true, fs::owner_all) &&
         !fs::status(directory, status) && fs::is_directory(status) &&
         status.getUser() == geteuid() &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

static Expected<Model> buildAndLoad(const ArtifactRecipe &recipe, const std::string &path,
                                    size_t threadCount) {
  if (Error error = recipe.build(path))
    return error;
  return Model::load(path, recipe.name, threadCount, recipe.device);
}

static Expected<Model> loadUncached(const ArtifactRecipe &recipe, size_t threadCount) {
  SmallString<128> directory;
  if (std::error_code error = fs::createUniqueDirectory("ngdialect", directory))
    return makeFileError(recipe.name,
                         "cannot write to the cache or to a temporary folder: " + error.message());
  scope_exit cleanUp([&] { fs::remove_directories(directory); });
  if (std::error_code error = fs::setPermissions(directory, fs::owner_all))
    return makeFileError(directory, error.message());
  return buildAndLoad(recipe, (directory + "/model.ngx").str(), threadCount);
}

std::string ArtifactCache::getDefaultDirectory() {
  SmallString<128> directory;
  if (!sys::path::cache_directory(directory) || !sys::path::is_absolute(directory))
    return "";
  return (directory + "/ngdialect").str();
}

Expected<Model> ArtifactCache::load(const ArtifactRecipe &recipe, size_t threadCount) const {
  if (!preparePrivateDirectory(directory))
    return loadUncached(recipe, threadCount);
  std::string key = computeKey(recipe);
  std::string entry = (directory + "/" + kEntryPrefix + key).str();
  std::string artifactPath = entry + ".ngx", stampPath = entry + ".stamp";
  if (stampHolds(stampPath))
    if (auto model =
            expectedToOptional(Model::load(artifactPath, recipe.name, threadCount, recipe.device)))
      return std::move(*model);
  if (!fs::can_write(directory))
    return loadUncached(recipe, threadCount);

  Expected<Model> model = buildAndLoad(recipe, artifactPath, threadCount);
  // If a file changed during the build, the artifact may not be the one that the key names.
  if (model && computeKey(recipe) == key) {
    std::vector<std::string> files = {artifactPath};
    files.insert(files.end(), model->getSources().begin(), model->getSources().end());
    // Without its stamp the entry is merely built again.
    consumeError(replaceFile(stampPath, [&](raw_ostream &os) { os << makeStamp(files); }));
  }
  pruneCache(directory, {.Interval = std::chrono::seconds(0),
                         .Expiration = std::chrono::days(30),
                         .MaxSizeBytes = maxBytes,
                         .MaxSizeFiles = kMaxFileCount});
  return model;
}
