//===- Attention.cpp - Attention without a mask ---------------------------===//
//
// The operands `query`, `key`, `value` and `result` have the dimensions batch, heads, sequence and
// width. `scale` multiplies the scores.
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

using namespace ngdialect;
using namespace ngdialect::cuda;

std::vector<Method> cuda::findAttentionMethods(cudnnHandle_t handle, const Problem &problem) {
  Graph graph(handle, problem);
  auto addOperand = [&](const char *name) { return graph.addOperand(name, problem[name]); };
  graph.addOperation(Descriptor(CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR)
                         .link(CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, {addOperand("query")})
                         .link(CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC, {addOperand("key")})
                         .link(CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, {addOperand("value")})
                         .link(CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC, {addOperand("result")})
                         .link(CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC,
                               {graph.addScalar(problem.description.at("scale"))})
                         .finalize());
  return graph.findMethods(/*mayCompile=*/true);
}
