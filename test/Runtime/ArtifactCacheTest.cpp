//===- ArtifactCacheTest.cpp - When the cache builds, and when it need not ===//

#include "ngdialect/Driver/ArtifactCache.h"
#include "TestSupport.h"

#include <filesystem>
#include <fstream>
#include <thread>

using namespace ngdialect;
using namespace testing;
namespace fs = std::filesystem;

namespace {
class ArtifactCacheTest : public FolderTest {
protected:
  ArtifactCacheTest() {
    artifact.metadata["sources"] = llvm::json::Array{write("weights.bin", "weights")};
  }

  /// Loads the model through the cache, checks that it runs, and returns whether it was built.
  bool builds(llvm::StringRef setting = "", std::function<void()> duringBuild = [] {}) const {
    bool built = false;
    auto build = [&](const std::string &path) {
      built = true;
      duringBuild();
      writeFile(path, artifact.serialize());
      return llvm::Error::success();
    };
    Model model = unwrap(cache.load({"model", {setting}, {modelPath}, build}, 1));
    Context context = unwrap(Context::create(model));
    EXPECT_THAT(runMirror(context, {1}, {3}), ElementsAre(5));
    return built;
  }

  std::vector<fs::path> listFiles(llvm::StringRef extension) const {
    std::vector<fs::path> files;
    for (const fs::path &file : fs::directory_iterator(directory))
      if (file.extension() == extension.str())
        files.push_back(file);
    return files;
  }

  std::string directory = getPath("home/cache");
  std::string modelPath = write("model.onnx", "one");
  ArtifactCache cache{directory};
  TestArtifact artifact = TestArtifact::mirror();
};
} // namespace

TEST_F(ArtifactCacheTest, BuildsOnceForEachSetting) {
  EXPECT_TRUE(builds("a"));
  EXPECT_TRUE(builds("b"));
  EXPECT_FALSE(builds("a"));
  EXPECT_FALSE(builds("b"));
  EXPECT_EQ(fs::status(directory).permissions(), fs::perms::owner_all);
}

TEST_F(ArtifactCacheTest, NoticesChangedFilesOfAnySize) {
  for (const char *name : {"model.onnx", "weights.bin"}) {
    for (auto [size, filling] : {std::pair(3, 'a'), {3, 'b'}, {2 << 20, 'a'}, {2 << 20, 'b'}}) {
      write(name, std::string(size, filling));
      EXPECT_TRUE(builds()) << name << " " << size;
      EXPECT_FALSE(builds()) << name << " " << size;
    }
  }
}

TEST_F(ArtifactCacheTest, DistrustsABuildWhoseModelChangedUnderIt) {
  EXPECT_TRUE(builds("", [&] { write("model.onnx", "two"); }));
  write("model.onnx", "one");
  EXPECT_TRUE(builds());
}

TEST_F(ArtifactCacheTest, RebuildsADamagedEntry) {
  EXPECT_TRUE(builds());
  std::fstream(listFiles(".ngx").at(0)).seekp(2 * kArtifactPageSize) << "junk";
  EXPECT_TRUE(builds());
  for (const char *extension : {".ngx", ".stamp"}) {
    fs::resize_file(listFiles(extension).at(0), 0);
    EXPECT_TRUE(builds()) << extension;
  }
  EXPECT_FALSE(builds());
}

TEST_F(ArtifactCacheTest, PassesOnAFailedBuild) {
  auto fail = [](const std::string &) { return llvm::createStringError("unknown op"); };
  EXPECT_EQ(getMessage(cache.load({.build = fail}, 1)), "unknown op");
  EXPECT_THAT(listFiles(".stamp"), IsEmpty());
}

TEST_F(ArtifactCacheTest, StaysWithinItsBound) {
  cache = ArtifactCache(directory, 5 * artifact.serialize().size() / 2);
  for (const char *setting : {"a", "b", "c", "d"})
    EXPECT_TRUE(builds(setting));
  EXPECT_THAT(listFiles(".ngx"), SizeIs(2));
}

TEST_F(ArtifactCacheTest, WorksWithoutAFolder) {
  for (const std::string &unusable : {modelPath + "/cache", modelPath, std::string()}) {
    cache = ArtifactCache(unusable);
    EXPECT_TRUE(builds());
    EXPECT_TRUE(builds());
  }
}

TEST_F(ArtifactCacheTest, IgnoresAFolderThatOthersCanWrite) {
  EXPECT_TRUE(builds());
  fs::permissions(directory, fs::perms::all);
  EXPECT_TRUE(builds());
}

TEST_F(ArtifactCacheTest, SurvivesConcurrentBuilds) {
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread)
    threads.emplace_back([this] { builds(); });
  threads.clear();
  EXPECT_FALSE(builds());
  EXPECT_THAT(listFiles(".ngx"), SizeIs(1));
}
