//===- Convolution.cpp - Convolutions and their gradients -----------------===//
//
// `convolution` has the operands `source`, `weights` and `result`. A gradient reads `delta` and one
// of the first two. All have their channels last. `strides`, `dilations`, `padBelow` and `padAbove`
// are the window, and cuDNN works the groups out from the channels.
//
//===----------------------------------------------------------------------===//

#include "Graph.h"
#include "Images.h"

using namespace ngdialect;
using namespace ngdialect::cuda;

namespace {
/// Each direction has an operation of its own, with its own names for the same attributes.
struct Direction {
  cudnnBackendDescriptorType_t operation;
  cudnnBackendAttributeName_t alpha, beta, window, x, w, y;
  /// The step's operands that are the forward convolution's input, filters and result.
  const char *xName, *wName, *yName;
};
} // namespace

#define NG_DIRECTION(operation, prefix, x, w, y)                                                   \
  CUDNN_BACKEND_OPERATION_CONVOLUTION_##operation##_DESCRIPTOR,                                    \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##prefix##_ALPHA,                                           \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##prefix##_BETA,                                            \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##prefix##_CONV_DESC,                                       \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##prefix##_##x,                                             \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##prefix##_##w,                                             \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##prefix##_##y

static Direction getDirection(const std::string &op) {
  if (op == "convolution_backprop_data")
    return {NG_DIRECTION(BACKWARD_DATA, BWD_DATA, DX, W, DY), "result", "weights", "delta"};
  if (op == "convolution_backprop_filters")
    return {NG_DIRECTION(BACKWARD_FILTER, BWD_FILTER, X, DW, DY), "source", "result", "delta"};
  return {NG_DIRECTION(FORWARD, FORWARD, X, W, Y), "source", "weights", "result"};
}

static Descriptor describeWindow(const Graph &graph, const Problem &problem) {
  auto getList = [&](const char *name, int64_t neutral) {
    auto list = problem.description.at(name).get<std::vector<int64_t>>();
    return addSpatialAxis(list, list.size(), neutral);
  };
  std::vector<int64_t> strides = getList("strides", 1);
  return Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
      .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, graph.getArithmeticType())
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, int64_t(strides.size()))
      .setAll(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, getList("padBelow", 0))
      .setAll(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, getList("padAbove", 0))
      .setAll(CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, getList("dilations", 1))
      .setAll(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, strides)
      .finalize();
}

/// The operation `y = mode(x, ...)`, which is not finalized yet.
static Descriptor describePointwise(const Graph &graph, cudnnPointwiseMode_t mode,
                                    const Descriptor &x, const Descriptor &y) {
  Descriptor function =
      Descriptor(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
          .set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
          .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, graph.getArithmeticType());
  if (mode == CUDNN_POINTWISE_RELU_FWD)
    function.set(CUDNN_ATTR_POINTWISE_NAN_PROPAGATION, CUDNN_TYPE_NAN_PROPOGATION,
                 CUDNN_NOT_PROPAGATE_NAN);
  return Descriptor(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
      .link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, {function.finalize()})
      .link(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, {x})
      .link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, {y});
}

/// The precompiled engines take one pattern: a residual, then a bias, then perhaps an activation.
/// A residual that is absent is the result's own buffer with a factor of 0, which is not read.
static void addEpilogue(Graph &graph, const Problem &problem, const Descriptor &sums) {
  StridedLayout layout = getChannelsLastLayout(problem["result"].extents);
  auto add = [&](const Descriptor &x, const Descriptor &term, bool counts, const Descriptor &y) {
    graph.addOperation(describePointwise(graph, CUDNN_POINTWISE_ADD, x, y)
                           .link(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, {term})
                           .setScale(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA1, problem.type, true)
                           .setScale(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2, problem.type, counts)
                           .finalize());
  };
  bool hasResidual = problem.has("residual");
  Descriptor withResidual = graph.addVirtual(layout), result = graph.addOperand("result", layout);
  Descriptor withBias = problem.hasRelu ? graph.addVirtual(layout) : result;
  add(sums, graph.addOperand(hasResidual ? "residual" : "result", layout), hasResidual,
      withResidual);
  add(withResidual, graph.addOperand("bias", getChannelsLastLayout(problem["bias"].extents)), true,
      withBias);
  if (problem.hasRelu)
    graph.addOperation(
        describePointwise(graph, CUDNN_POINTWISE_RELU_FWD, withBias, result).finalize());
}

std::vector<Method> cuda::findConvolutionMethods(cudnnHandle_t handle, const Problem &problem,
                                                 bool withEpilogue) {
  if (withEpilogue && !problem.has("bias"))
    return {};
  Graph graph(handle, problem);
  Direction direction = getDirection(problem.op);
  auto getLayout = [&](const char *name) { return getChannelsLastLayout(problem[name].extents); };
  auto addOperand = [&](const char *name) { return graph.addOperand(name, getLayout(name)); };
  Descriptor y = withEpilogue ? graph.addVirtual(getLayout("result")) : addOperand(direction.yName);
  graph.addOperation(Descriptor(direction.operation)
                         .link(direction.x, {addOperand(direction.xName)})
                         .link(direction.w, {addOperand(direction.wName)})
                         .link(direction.y, {y})
                         .link(direction.window, {describeWindow(graph, problem)})
                         .setScale(direction.alpha, problem.type, true)
                         .setScale(direction.beta, problem.type, false)
                         .finalize());
  if (withEpilogue)
    addEpilogue(graph, problem, y);
  return graph.findMethods(/*mayCompile=*/!withEpilogue);
}
