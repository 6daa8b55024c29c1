//===- LoadTest.cpp - Loading good and bad artifacts ----------------------===//

#include "TestSupport.h"
#include "ngdialect/Driver/Compile.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

using namespace ngdialect;
using namespace testing;

namespace {
class LoadTest : public FolderTest {
protected:
  std::string refuse(llvm::StringRef contents) {
    return getMessage(Model::load(write("bad.ngx", contents), "bad.ngx", 1));
  }
  std::string refuseMetadata(llvm::StringRef fields) {
    return getMessage(load(TestArtifact::mirror().set(fields)));
  }
};
} // namespace

TEST_F(LoadTest, DescribesTheModel) {
  Model model = unwrap(load(TestArtifact::mirror().set(R"({"sources": ["weights.bin"],
      "inputs": [{"name": "ids", "type": "i64", "shape": ["batch", null, 3], "bound": 7}]})"),
                            3));
  EXPECT_EQ(model.getBackend(), "cpu");
  EXPECT_EQ(model.getThreadCount(), 3u);
  ASSERT_THAT(model.getInputs(), SizeIs(1));
  EXPECT_EQ(formatType(model.getInputs()[0]), "i64[batch, ?, 3]");
  EXPECT_EQ(model.getInputs()[0].bound, 7);
  EXPECT_THAT(model.getSources(), ElementsAre(StrEq("weights.bin")));
}

TEST_F(LoadTest, FindsInputsByNameOrPosition) {
  Model model = unwrap(load(TestArtifact::mirror()));
  EXPECT_EQ(unwrap(model.findInput("y")), 1u);
  EXPECT_EQ(unwrap(model.findInput("0")), 0u);
  EXPECT_EQ(getMessage(model.findInput("2")),
            "model.ngx: no input is named '2'; the model has x, y");
}

TEST_F(LoadTest, NeverConfusesTheCodeOfTwoModels) {
  Context first = unwrap(Context::create(unwrap(load(TestArtifact::mirror()))));
  for (int round = 0; round < 3; ++round) {
    for (auto [program, sum] : {std::pair("mirror-biased", 105), {"mirror", 5}}) {
      Context context = unwrap(Context::create(unwrap(load(TestArtifact::mirror(program)))));
      EXPECT_THAT(runMirror(context, {1}, {3}), ElementsAre(sum));
    }
  }
  EXPECT_THAT(runMirror(first, {1}, {3}), ElementsAre(5));
}

TEST_F(LoadTest, RefusesEveryTruncation) {
  std::string whole = TestArtifact::mirror().serialize();
  for (size_t size : {size_t(0), size_t(5), sizeof(ArtifactHeader) - 1, sizeof(ArtifactHeader) + 9,
                      size_t(kArtifactPageSize) + 100, whole.size() - 1})
    EXPECT_THAT(refuse(whole.substr(0, size)), StartsWith("bad.ngx: the file is truncated"))
        << size;
}

TEST_F(LoadTest, RefusesOtherFiles) {
  EXPECT_EQ(refuse("{}"), "bad.ngx: not a compiled model");
  EXPECT_THAT(getMessage(Model::load(getPath("none"), "none", 1)), HasSubstr("No such file"));
  EXPECT_EQ(getMessage(Model::load(getPath(""), "folder", 1)), "folder: not a regular file");
}

TEST_F(LoadTest, RefusesAnotherVersion) {
  TestArtifact artifact = TestArtifact::mirror();
  ++artifact.header.abiVersion;
  EXPECT_THAT(getMessage(load(artifact)), HasSubstr("compile the model again"));
}

TEST_F(LoadTest, RefusesASectionThatWrapsAround) {
  std::string file = TestArtifact::mirror().serialize();
  file.replace(offsetof(ArtifactHeader, code.size), sizeof(uint64_t), sizeof(uint64_t), '\xff');
  EXPECT_THAT(refuse(file), HasSubstr("truncated"));
}

TEST_F(LoadTest, RefusesDamagedMetadata) {
  std::string file = TestArtifact::mirror().serialize();
  file[sizeof(ArtifactHeader)] = '!';
  EXPECT_THAT(refuse(file), HasSubstr("the metadata is damaged"));
  for (const char *fields : {R"({"inputs": 3})", R"({"steps": [{}]})", R"({"engine": "a/b"})",
                             R"({"inputs": [{"name": "x", "type": "f8", "shape": []}]})",
                             R"({"inputs": [{"name": "x", "type": "f32", "shape": [-2]}]})"})
    EXPECT_THAT(refuseMetadata(fields), HasSubstr("the metadata is damaged")) << fields;
}

TEST_F(LoadTest, ChecksTheArchitectureBeforeLoadingCode) {
  TestArtifact artifact = TestArtifact::mirror();
  artifact.code = "not a library";
  EXPECT_THAT(getMessage(load(artifact)), HasSubstr("cannot load"));
  EXPECT_THAT(getMessage(load(artifact.set(R"({"arch": "vax"})"))), HasSubstr("compiled for vax"));
}

#if defined(__x86_64__)
TEST_F(LoadTest, AgreesWithLLVMAboutCpuFeatures) {
  TestArtifact artifact = TestArtifact::mirror();
  llvm::json::Array present;
  for (const auto &[feature, isPresent] : llvm::sys::getHostCPUFeatures())
    if (isPresent)
      present.push_back(feature.str());
  artifact.metadata["cpuFeatures"] = std::move(present);
  EXPECT_EQ(getMessage(load(artifact)), "");
  // No processor has both.
  EXPECT_THAT(refuseMetadata(R"({"cpuFeatures": ["xop", "avx512f"]})"),
              HasSubstr("which this one lacks"));
}
#endif

TEST_F(LoadTest, NamesAMissingModule) {
  EXPECT_THAT(refuseMetadata(R"({"steps": [{"name": "a", "kind": "b", "library": "absent",
                                            "description": {}}]})"),
              HasSubstr("libngdialect-absent.so"));
}

TEST_F(LoadTest, HandsOtherCodeToItsEngine) {
  TestArtifact artifact;
  artifact.set(R"({"backend": "echo", "engine": "test-echo", "inputs": [],
                   "outputs": [{"name": "code", "type": "u8", "shape": [null]}]})");
  EXPECT_EQ(getMessage(load(artifact)), "model.ngx: nothing to echo");
  artifact.code = "hello";
  Context context = unwrap(Context::create(unwrap(load(artifact))));
  unwrap(context.run());
  EXPECT_EQ(getBytes(context.getOutputs()[0]), "hello");
}

TEST_F(LoadTest, KnowsAnArtifactOnlyByItsName) {
  std::string contents = TestArtifact::mirror().serialize();
  EXPECT_EQ(getMessage(loadModel({write("model.NGX", contents)}, {}, 1)), "");
  EXPECT_FALSE(ModelSource{write("model.onnx", contents)}.isArtifact());
  EXPECT_FALSE((ModelSource{"model.ngx", contents}.isArtifact()));
}
