//===- ArtifactFormat.h - The layout of an .ngx file ----------------------===//
//
// An artifact is a header, then metadata, code, device code and weights, which ends the file. The
// metadata is a JSON object:
//
//   backend      The back end that it was compiled for.
//   engine       Absent if the code is a native shared library, else the NgEngine that runs it.
//   arch         With native code, the architecture as `uname -m` spells it.
//   cpuFeatures  With native code, the features that it may use, as LLVM spells them.
//   inputs, outputs
//                [{name, type, shape}]. `type` is bool, i8 .. i64, u8 .. u64, f16, bf16, f32 or
//                f64. A dimension is a size, null if it is dynamic, or the name of a dynamic size,
//                which is the same wherever it appears. An integer input that is used as an index
//                also has `bound`, one more than its largest valid value.
//   states       One entry for each of the last inputs and outputs, which are tied in order: null,
//                or for a growing state, where its first axis stands for the user.
//   properties   {key: text}, what the model says about itself.
//   steps        [{name, kind}], one for each launch in the host program: the model's own name for
//                the node, and what runs. A library call also has `library` and `description`.
//   device       Only if the host program's buffers are a device's: {module, gpuArch, replayable}.
//                `module` names the NgDevice. `replayable` says that the inputs' shapes decide all
//                that the host program does.
//   deviceCode   [{kernels, images}], a part of the kernels each: their names, and
//                [{format, offset, size}] in the section of device code.
//   stages       Only for several back ends: [{offset, size, inputs, takesDevice}], each another
//                artifact in the section of code. Values are numbered: first the inputs, and then
//                the outputs of each stage. `takesDevice` says that it runs on the chosen device.
//   results      With stages, the value of each output.
//   sources      The files other than the model's own that were read to compile it.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_RUNTIME_ARTIFACTFORMAT_H
#define NGDIALECT_RUNTIME_ARTIFACTFORMAT_H

#include "ngdialect/Runtime/ABI.h"

#include <array>
#include <cstdint>

namespace ngdialect {

constexpr std::array<char, 8> kArtifactMagic = {'\x89', 'N', 'G', 'X', '\r', '\n', '\x1a', '\n'};

/// Code and weights start at multiples of this, so that they can be mapped with any page size.
constexpr uint64_t kArtifactPageSize = 65536;

struct ArtifactSection {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// Stored little-endian at the start of the file.
struct ArtifactHeader {
  std::array<char, 8> magic = kArtifactMagic;
  uint64_t abiVersion = NG_ABI_VERSION;
  ArtifactSection metadata;
  ArtifactSection code;
  ArtifactSection weights;
  ArtifactSection deviceCode;
};

} // namespace ngdialect

#endif // NGDIALECT_RUNTIME_ARTIFACTFORMAT_H
