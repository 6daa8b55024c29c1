//===- TestSupport.cpp - Artifacts and files for tests --------------------===//

#include "TestSupport.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <sys/utsname.h>

using namespace llvm;
using namespace ngdialect;

std::string ngdialect::readFile(const Twine &path) {
  return unwrap(errorOrToExpected(MemoryBuffer::getFile(path)))->getBuffer().str();
}

void ngdialect::writeFile(StringRef path, StringRef contents) {
  unwrap(writeToOutput(path, [&](raw_ostream &os) {
    os << contents;
    return Error::success();
  }));
}

static TestArtifact makeNativeArtifact(StringRef program) {
  utsname system;
  uname(&system);
  return {.metadata = json::Object{{"backend", "cpu"},
                                   {"arch", std::string(system.machine)},
                                   {"cpuFeatures", json::Array()}},
          .code = readFile(NG_PROGRAM_DIRECTORY "/lib" + program + ".so")};
}

TestArtifact TestArtifact::mirror(StringRef program) {
  TestArtifact artifact = makeNativeArtifact(program);
  float weight = 2;
  artifact.weights.assign(reinterpret_cast<char *>(&weight), sizeof(weight));
  return artifact.set(R"({
    "inputs": [{"name": "x", "type": "f32", "shape": ["n"]},
               {"name": "y", "type": "f32", "shape": ["n"]}],
    "outputs": [{"name": "sum", "type": "f32", "shape": ["n"]},
                {"name": "leftover", "type": "u32", "shape": []}],
    "steps": [{"name": "scale", "kind": "kernel"}, {"name": "add", "kind": "kernel"}]})");
}

TestArtifact TestArtifact::topK(json::Object description) {
  auto makeTensor = [&](StringRef name, StringRef typeKey) {
    return json::Object{{"name", name},
                        {"type", description[typeKey]},
                        {"shape", json::Array{nullptr, nullptr, nullptr}}};
  };
  TestArtifact artifact = makeNativeArtifact("top-k");
  artifact.metadata["inputs"] = {
      makeTensor("data", "type"),
      json::Object{{"name", "k"}, {"type", "i64"}, {"shape", json::Array()}}};
  artifact.metadata["outputs"] = {makeTensor("indices", "indexType"), makeTensor("values", "type")};
  artifact.metadata["steps"] = json::Array{json::Object{{"name", "best"},
                                                        {"kind", "top_k"},
                                                        {"library", "builtin"},
                                                        {"description", std::move(description)}}};
  return artifact;
}

TestArtifact &TestArtifact::set(StringRef fields) {
  json::Value parsed = unwrap(json::parse(fields));
  for (auto &[key, value] : *parsed.getAsObject())
    metadata[key] = value;
  return *this;
}

std::string TestArtifact::serialize() const {
  std::string file(sizeof(header), '\0');
  auto append = [&](const std::string &section, uint64_t alignment) {
    file.resize(alignTo(file.size(), alignment));
    file += section;
    return ArtifactSection{file.size() - section.size(), section.size()};
  };
  ArtifactHeader filled = header;
  filled.metadata = append(formatv("{0}", json::Value(json::Object(metadata))), 1);
  filled.code = append(code, kArtifactPageSize);
  filled.weights = append(weights, kArtifactPageSize);
  return file.replace(0, sizeof(filled), reinterpret_cast<char *>(&filled), sizeof(filled));
}

FolderTest::FolderTest() {
  SmallString<128> path;
  unwrap(errorCodeToError(sys::fs::createUniqueDirectory("ngdialect-test", path)));
  folder = path.str();
}

FolderTest::~FolderTest() { EXPECT_FALSE(sys::fs::remove_directories(folder)); }

std::string FolderTest::write(StringRef name, StringRef contents) const {
  writeFile(getPath(name), contents);
  return getPath(name);
}

Expected<Model> FolderTest::load(const TestArtifact &artifact, size_t threadCount) const {
  return Model::load(write("model.ngx", artifact.serialize()), "model.ngx", threadCount);
}

Error ngdialect::bindVector(Context &context, size_t input, ArrayRef<float> elements) {
  int64_t size = elements.size();
  return context.bindInput(input, {NG_F32, 1, &size, elements.data()});
}

std::vector<float> ngdialect::runMirror(Context &context, ArrayRef<float> x, ArrayRef<float> y) {
  unwrap(bindVector(context, 0, x));
  unwrap(bindVector(context, 1, y));
  unwrap(context.run());
  return getElements<float>(context.getOutputs()[0]);
}
