//===- Compile.cpp - From a module to an artifact -------------------------===//

#include "ngdialect/Compiler/Compile.h"

#include "Signature.h"

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Runtime/ArtifactFormat.h"
#include "ngdialect/Support/ReplaceFile.h"
#include "ngdialect/Transforms/TieStates.h"

using namespace mlir;
using namespace mlir::ng;

FailureOr<Artifact> ng::compile(ModuleOp module, const CompileOptions &options) {
  const Backend *backend = findBackend(options.backend, module.getLoc());
  if (!backend)
    return failure();
  if (!llvm::is_contained({"fast", "strict"}, options.math))
    return emitError(module.getLoc()) << "math is fast or strict, not '" << options.math << "'";
  if (!llvm::is_contained({"auto", "generated", "onednn"}, options.cpuKernels))
    return emitError(module.getLoc())
           << "the CPU's kernels are auto, generated or onednn, not '" << options.cpuKernels << "'";
  if (!llvm::is_contained({"f32", "tf32"}, options.precision))
    return emitError(module.getLoc())
           << "the precision is f32 or tf32, not '" << options.precision << "'";
  if (!llvm::is_contained({"auto", "generated", "libraries"}, options.gpuKernels))
    return emitError(module.getLoc()) << "the GPU's kernels are auto, generated or libraries, not '"
                                      << options.gpuKernels << "'";
  FailureOr<func::FuncOp> entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  // Private functions go away once they are inlined.
  for (auto function : module.getOps<func::FuncOp>())
    function.setVisibility(function == *entry ? SymbolTable::Visibility::Public
                                              : SymbolTable::Visibility::Private);

  PassManager pm(module.getContext());
  buildPreparationPipeline(pm, options);
  if (failed(pm.run(module)) || failed(tieStates(*entry, options.states)))
    return failure();

  Artifact artifact;
  artifact.metadata["backend"] = options.backend;
  llvm::json::Array sources;
  if (auto paths = module->getAttrOfType<ArrayAttr>(kSourcesAttr))
    for (Attribute path : paths)
      if (auto text = dyn_cast<StringAttr>(path))
        sources.push_back(text.str());
  artifact.metadata["sources"] = std::move(sources);
  describeSignature(*entry, artifact.metadata);
  if (failed(backend->compile(module, options, artifact)))
    return failure();
  return artifact;
}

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

llvm::Error ng::writeArtifact(const Artifact &artifact, StringRef path) {
  llvm::json::Object fields = artifact.metadata;
  std::string deviceCode;
  if (!artifact.deviceCode.empty())
    fields["deviceCode"] = layOutDeviceCode(artifact.deviceCode, deviceCode);
  std::string metadata = llvm::formatv("{0}", llvm::json::Value(std::move(fields)));
  uint64_t weightsSize = 0;
  if (!artifact.weights.empty()) {
    const Artifact::Weight &last = artifact.weights.back();
    weightsSize = last.offset + getByteCount(last.value.getShapedType());
  }
  auto after = [](ngdialect::ArtifactSection section) {
    return llvm::alignTo(section.offset + section.size, ngdialect::kArtifactPageSize);
  };
  ngdialect::ArtifactHeader header;
  header.metadata = {sizeof(header), metadata.size()};
  header.code = {after(header.metadata), artifact.code.size()};
  header.deviceCode = {after(header.code), deviceCode.size()};
  header.weights = {after(header.deviceCode), weightsSize};

  return ngdialect::replaceFile(path, [&](raw_ostream &stream) {
    auto writeAt = [&](uint64_t offset, ArrayRef<char> bytes) {
      stream.write_zeros(offset - stream.tell());
      stream.write(bytes.data(), bytes.size());
    };
    writeAt(0, {reinterpret_cast<const char *>(&header), sizeof(header)});
    writeAt(header.metadata.offset, {metadata.data(), metadata.size()});
    writeAt(header.code.offset, {artifact.code.data(), artifact.code.size()});
    writeAt(header.deviceCode.offset, {deviceCode.data(), deviceCode.size()});
    writeAt(header.weights.offset, {});
    SmallVector<char> storage;
    for (const Artifact::Weight &weight : artifact.weights)
      writeAt(header.weights.offset + weight.offset, getElementData(weight.value, storage));
  });
}
