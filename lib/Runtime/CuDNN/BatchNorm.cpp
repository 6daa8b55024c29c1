//===- BatchNorm.cpp - Batch normalization and its gradients --------------===//
//
// The operands are those of the ng ops, with `source` for the input, and each has the dimensions
// batch, channels and space. The results after the first are `resultMean` and `resultVariance`, or
// `resultGamma` and `resultBeta`. There is an `epsilon`.
//
//===----------------------------------------------------------------------===//

#include "Cudnn.h"

using namespace ngdialect;
using namespace ngdialect::cuda;

constexpr cudnnBatchNormMode_t kMode = CUDNN_BATCHNORM_SPATIAL;

Method cuda::getBatchNormMethod(cudnnHandle_t handle, const Problem &problem) {
  const std::vector<int64_t> &sizes = problem["source"].extents;
  auto data = describeDenseTensor(problem.type, {sizes[0], sizes[1], sizes[2], 1});
  auto channels = describeDenseTensor(problem.type, {1, sizes[1], 1, 1});
  const void *one = getScale(problem.type, true), *zero = getScale(problem.type, false);
  double epsilon = problem.description.at("epsilon");

  if (problem.op == "batch_norm_inference")
    return {[=](const Bindings &at) {
      NG_CUDNN(cudnnBatchNormalizationForwardInference, handle, kMode, one, zero, data.get(),
               at["source"], data.get(), at["result"], channels.get(), at["gamma"], at["beta"],
               at["mean"], at["variance"], epsilon);
    }};

  // cuDNN would want the inverse of the deviation, and without it works both statistics out again.
  if (problem.op == "batch_norm_training_backprop")
    return {[=](const Bindings &at) {
      NG_CUDNN(cudnnBatchNormalizationBackward, handle, kMode, one, zero, one, zero, data.get(),
               at["source"], data.get(), at["delta"], data.get(), at["result"], channels.get(),
               at["gamma"], at["resultGamma"], at["resultBeta"], epsilon, nullptr, nullptr);
    }};

  // The statistics come as running averages that keep nothing of the past, and the variance there
  // is the unbiased one.
  double correction = 1 - 1.0 / double(sizes[0] * sizes[2]);
  return {[=, isDouble = problem.type == NG_F64, narrowCorrection = float(correction),
           byteCount = problem.countBytes("resultMean")](const Bindings &at) {
    fillBytes(at["resultMean"], 0, byteCount, at.stream);
    fillBytes(at["resultVariance"], 0, byteCount, at.stream);
    NG_CUDNN(cudnnBatchNormalizationForwardTraining, handle, kMode, one, zero, data.get(),
             at["source"], data.get(), at["result"], channels.get(), at["gamma"], at["beta"],
             /*exponentialAverageFactor=*/1, at["resultMean"], at["resultVariance"], epsilon,
             nullptr, nullptr);
    NG_CUDNN(cudnnScaleTensor, handle, channels.get(), at["resultVariance"],
             isDouble ? static_cast<const void *>(&correction) : &narrowCorrection);
  }};
}
