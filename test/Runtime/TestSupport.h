//===- TestSupport.h - Artifacts and files for tests ----------------------===//

#ifndef NGDIALECT_TEST_RUNTIME_TESTSUPPORT_H
#define NGDIALECT_TEST_RUNTIME_TESTSUPPORT_H

#include "ngdialect/Driver/Model.h"
#include "ngdialect/Driver/Tensor.h"
#include "ngdialect/Runtime/ArtifactFormat.h"

#include "llvm/Support/JSON.h"

#include <gmock/gmock.h>

namespace ngdialect {

/// An artifact around one of the libraries that Programs/ is built into.
struct TestArtifact {
  /// See Programs/Mirror.cpp. Its weight is 2.
  static TestArtifact mirror(llvm::StringRef program = "mirror");
  /// See Programs/TopK.cpp. `description` also gives the types of the inputs and outputs.
  static TestArtifact topK(llvm::json::Object description);

  /// Merges a JSON object into the metadata.
  TestArtifact &set(llvm::StringRef fields);
  std::string serialize() const;

  ArtifactHeader header;
  llvm::json::Object metadata;
  std::string code;
  std::string weights;
};

/// Gives each test an empty folder.
class FolderTest : public testing::Test {
protected:
  FolderTest();
  ~FolderTest() override;

  std::string getPath(llvm::StringRef name) const { return folder + "/" + name.str(); }
  /// Returns the file's path.
  std::string write(llvm::StringRef name, llvm::StringRef contents) const;
  llvm::Expected<Model> load(const TestArtifact &artifact, size_t threadCount = 2) const;

private:
  std::string folder;
};

std::string readFile(const llvm::Twine &path);
void writeFile(llvm::StringRef path, llvm::StringRef contents);

/// Ends the test's process with the error's message, if there is one.
inline const llvm::ExitOnError unwrap("unexpected error: ");

inline std::string getMessage(llvm::Error error) { return llvm::toString(std::move(error)); }
template <typename T>
std::string getMessage(llvm::Expected<T> result) {
  return getMessage(result.takeError());
}

template <typename T>
std::vector<T> getElements(const NgTensor &tensor) {
  return llvm::ArrayRef(static_cast<const T *>(tensor.data), getElementCount(tensor));
}

llvm::Error bindVector(Context &context, size_t input, llvm::ArrayRef<float> elements);

/// Calls a mirror program, and returns its first result.
std::vector<float> runMirror(Context &context, llvm::ArrayRef<float> x, llvm::ArrayRef<float> y);

} // namespace ngdialect

#endif // NGDIALECT_TEST_RUNTIME_TESTSUPPORT_H
