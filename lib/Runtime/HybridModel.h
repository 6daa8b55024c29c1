//===- HybridModel.h - Models that run on several back ends ---------------===//

#ifndef NGDIALECT_LIB_RUNTIME_HYBRIDMODEL_H
#define NGDIALECT_LIB_RUNTIME_HYBRIDMODEL_H

#include "Model.h"

namespace ngdialect {

std::unique_ptr<NgModel> createHybridModel(std::unique_ptr<const Artifact> artifact,
                                           const LoadOptions &options);

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_HYBRIDMODEL_H
