//===- WriteArtifact.cpp - From an artifact to a file ---------------------===//

#include "ngdialect/Compiler/Compile.h"
#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Runtime/ArtifactFormat.h"
#include "ngdialect/Support/ReplaceFile.h"

using namespace mlir;
using namespace mlir::ng;

/// Appends the images to `section`, and returns what the metadata says about them.
static llvm::json::Array layOutDeviceCode(ArrayRef<DeviceCodePart> parts, std::string &section) {
  llvm::json::Array descriptions;
  for (const DeviceCodePart &part : parts) {
    llvm::json::Array images;
    for (const auto &[format, bytes] : part.images) {
      images.push_back(llvm::json::Object{
          {"format", format}, {"offset", section.size()}, {"size", bytes.size()}});
      section += bytes;
      section.resize(llvm::alignTo(section.size() + 1, NG_ALIGNMENT));
    }
    descriptions.push_back(
        llvm::json::Object{{"kernels", part.kernels}, {"images", std::move(images)}});
  }
  return descriptions;
}

static uint64_t alignToPage(uint64_t offset) {
  return llvm::alignTo(offset, ngdialect::kArtifactPageSize);
}

namespace {
/// Where each part of an artifact goes.
class Layout {
public:
  explicit Layout(const Artifact &artifact);

  uint64_t getSize() const { return header.weights.offset + header.weights.size; }
  /// Writes the artifact from the position `start` on, which the stream has not passed.
  void write(raw_ostream &stream, uint64_t start) const;

private:
  const Artifact &artifact;
  ngdialect::ArtifactHeader header;
  std::string metadata, deviceCode;
  /// With their offsets in the section of code.
  std::vector<Layout> stages;
  std::vector<uint64_t> stageOffsets;
};
} // namespace

Layout::Layout(const Artifact &artifact) : artifact(artifact) {
  llvm::json::Object fields = artifact.metadata;
  if (!artifact.deviceCode.empty())
    fields["deviceCode"] = layOutDeviceCode(artifact.deviceCode, deviceCode);
  uint64_t codeSize = artifact.code.size(), weightsSize = 0;
  for (auto [number, stage] : llvm::enumerate(artifact.stages)) {
    uint64_t offset = stageOffsets.emplace_back(alignToPage(codeSize));
    uint64_t size = stages.emplace_back(stage).getSize();
    llvm::json::Object &description = *(*fields.getArray("stages"))[number].getAsObject();
    description["offset"] = offset;
    description["size"] = size;
    codeSize = offset + size;
  }
  metadata = llvm::formatv("{0}", llvm::json::Value(std::move(fields)));
  if (!artifact.weights.empty()) {
    const Artifact::Weight &last = artifact.weights.back();
    weightsSize = last.offset + getByteCount(last.value.getShapedType());
  }
  auto after = [](ngdialect::ArtifactSection section) {
    return alignToPage(section.offset + section.size);
  };
  header.metadata = {sizeof(header), metadata.size()};
  header.code = {after(header.metadata), codeSize};
  header.deviceCode = {after(header.code), deviceCode.size()};
  header.weights = {after(header.deviceCode), weightsSize};
}

void Layout::write(raw_ostream &stream, uint64_t start) const {
  auto writeAt = [&](uint64_t offset, ArrayRef<char> bytes) {
    stream.write_zeros(start + offset - stream.tell());
    stream.write(bytes.data(), bytes.size());
  };
  writeAt(0, {reinterpret_cast<const char *>(&header), sizeof(header)});
  writeAt(header.metadata.offset, {metadata.data(), metadata.size()});
  writeAt(header.code.offset, {artifact.code.data(), artifact.code.size()});
  for (auto [stage, offset] : llvm::zip_equal(stages, stageOffsets))
    stage.write(stream, start + header.code.offset + offset);
  writeAt(header.deviceCode.offset, {deviceCode.data(), deviceCode.size()});
  writeAt(header.weights.offset, {});
  SmallVector<char> storage;
  for (const Artifact::Weight &weight : artifact.weights)
    writeAt(header.weights.offset + weight.offset, getElementData(weight.value, storage));
}

llvm::Error ng::writeArtifact(const Artifact &artifact, StringRef path) {
  Layout layout(artifact);
  return ngdialect::replaceFile(path, [&](raw_ostream &stream) { layout.write(stream, 0); });
}
