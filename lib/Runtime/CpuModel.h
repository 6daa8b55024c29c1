//===- CpuModel.h - Models that run in the host's memory ------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CPUMODEL_H
#define NGDIALECT_LIB_RUNTIME_CPUMODEL_H

#include "Model.h"

namespace ngdialect {

std::unique_ptr<NgModel> createCpuModel(std::unique_ptr<const Artifact> artifact,
                                        const LoadOptions &options);

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_CPUMODEL_H
