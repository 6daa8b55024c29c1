//===- DeviceProgram.h - The host's side of an artifact for a device ------===//

#ifndef NGDIALECT_COMPILER_DEVICEPROGRAM_H
#define NGDIALECT_COMPILER_DEVICEPROGRAM_H

#include "ngdialect/Compiler/Backend.h"

namespace mlir::ng {

class KernelLibrary;

/// Compiles a host program with planned memory and no kernels left beside it. Its buffers are those
/// of the NgDevice module that has the back end's name. Fills in all but the artifact's device
/// code.
LogicalResult compileDeviceProgram(ModuleOp module, const CompileOptions &options,
                                   Artifact &artifact);

/// All that a back end has to do if one library runs all of its ops. Reports any op that it does
/// not support.
LogicalResult compileForLibrary(ModuleOp module, const KernelLibrary &library,
                                const CompileOptions &options, Artifact &artifact);

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_DEVICEPROGRAM_H
