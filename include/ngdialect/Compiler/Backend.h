//===- Backend.h - What a back end provides -------------------------------===//

#ifndef NGDIALECT_COMPILER_BACKEND_H
#define NGDIALECT_COMPILER_BACKEND_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/JSON.h"

#include <string>
#include <vector>

namespace mlir::ng {

struct CompileOptions {
  /// A name, or several with commas between them, in the order of preference.
  std::string backend = "cpu";
  /// An LLVM processor name, or `native`.
  std::string cpu = "native";
  /// `fast` allows the guarded algorithms, and `strict` keeps to direct ones.
  std::string math = "fast";
  /// Who runs contractions: `generated` code, `onednn`, or for each the faster, which is `auto`.
  std::string cpuKernels = "auto";
  /// The device to compile for, as `NAME[,KEY=NUMBER]...`. Empty means the back end's baseline.
  std::string gpuArch;
  /// `f32`, or `tf32` to let CUDA's products round their operands to ten bits of mantissa.
  std::string precision = "f32";
  /// Who runs contractions on a GPU: `generated` code, the vendor's `libraries`, or `auto`.
  std::string gpuKernels = "auto";
  /// Each is `NAME=1x3x224x224`.
  SmallVector<std::string> inputShapes;
  /// Each is `INPUT=OUTPUT`.
  SmallVector<std::string> states;
  /// Names of the graph optimizer's patterns to leave out.
  SmallVector<std::string> disabledPatterns;
  bool foldConstants = true;
  /// Whether no other IR in the context uses the weights, so that they are freed once folded away.
  bool ownsWeights = false;
  /// Return each node's value in place of the model's results.
  bool exposeNodes = false;
};

/// Some of a model's kernels for a device.
struct DeviceCodePart {
  struct Image {
    /// `cubin`, `ptx` or `spirv`.
    std::string format;
    std::string bytes;
  };

  std::vector<std::string> kernels;
  /// Each holds all of those kernels. The runtime takes the first that the device can run.
  std::vector<Image> images;
};

/// The contents of an .ngx file; see Runtime/ArtifactFormat.h. Its weights belong to a context.
struct Artifact {
  struct Weight {
    int64_t offset;
    ElementsAttr value;
  };

  llvm::json::Object metadata;
  std::string code;
  std::vector<DeviceCodePart> deviceCode;
  /// In the order of their offsets.
  std::vector<Weight> weights;
  /// In place of the code, one for each of the metadata's `stages`.
  std::vector<Artifact> stages;
};

class Backend {
public:
  virtual ~Backend() = default;

  /// Compiles a module that has been through `buildPreparationPipeline`, and may change it. Fills
  /// in the code, the weights and the metadata that describes them, or reports an error.
  virtual LogicalResult compile(ModuleOp module, const CompileOptions &options,
                                Artifact &artifact) const = 0;

  /// Whether it can run `op`. In a list of back ends, the next one gets what it cannot. It is asked
  /// of the ops that give tensors, and must take any constants, scalars and size checks.
  virtual bool supports(Operation *op, const CompileOptions &options) const { return true; }
};

/// Makes a back end available under `name`. Call it before anything is compiled.
void registerBackend(StringRef name, std::unique_ptr<Backend> backend);

/// The back end with that name or list of names, or null after reporting an error at `loc`.
const Backend *findBackend(StringRef name, Location loc);

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_BACKEND_H
