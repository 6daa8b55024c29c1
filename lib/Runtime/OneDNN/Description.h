//===- Description.h - A step that oneDNN runs ----------------------------===//
//
// A description is a JSON object, and all of its tensors are f32:
//
//   op                        "matmul" or "convolution".
//   source, weights, result   Operands.
//   bias                      An operand, if there is one.
//   postOps                   [{activation, alpha, beta}, {binary, operand} or {accumulate}]. The
//                             last adds what the result's buffer holds.
//   groups, strides, dilations, padBelow, padAbove
//                             For a convolution.
//
// StepOperand.h has the format of an operand.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_ONEDNN_DESCRIPTION_H
#define NGDIALECT_LIB_RUNTIME_ONEDNN_DESCRIPTION_H

#include "../StepOperand.h"

#include <nlohmann/json_fwd.hpp>
#include <oneapi/dnnl/dnnl.hpp>

#include <optional>
#include <span>
#include <vector>

namespace ngdialect::onednn {

struct Operand : StepOperand {
  /// oneDNN's number for its role, such as DNNL_ARG_SRC.
  int role;
};

class Description {
public:
  explicit Description(const nlohmann::json &description);

  /// The source, the weights and the result, and then any others.
  std::span<const Operand> getOperands() const { return operands; }
  /// The layout in which an operand arrives, with the dimensions that the primitive takes.
  dnnl::memory::desc getLayout(const Operand &operand, Words words) const;

  size_t getWordCount() const { return wordCount; }
  /// The positions of the arguments that are sizes.
  std::span<const size_t> getSizeWords() const { return sizeWords; }
  /// Where the weights lie in the artifact, if they are constant.
  std::optional<int64_t> getWeightOffset() const { return weightOffset; }

  /// Chooses a primitive, which may want its weights in a layout of its own.
  dnnl::primitive_desc choosePrimitive(const dnnl::engine &engine, Words words) const;

private:
  struct PostOp {
    /// Undefined for accumulation.
    dnnl::algorithm algorithm = dnnl::algorithm::undef;
    float alpha = 0, beta = 0;
    /// For a binary one, a position in `operands`.
    std::optional<size_t> operand;
  };

  struct Convolution {
    int64_t groups;
    dnnl::memory::dims strides, gaps, padBelow, padAbove;
  };

  size_t addOperand(int role, const nlohmann::json &operand);

  std::vector<Operand> operands;
  std::optional<size_t> bias;
  std::vector<PostOp> postOps;
  std::optional<Convolution> convolution;
  size_t wordCount;
  std::vector<size_t> sizeWords;
  std::optional<int64_t> weightOffset;
};

} // namespace ngdialect::onednn

#endif // NGDIALECT_LIB_RUNTIME_ONEDNN_DESCRIPTION_H
