//===- Description.cpp - A step that oneDNN runs --------------------------===//

#include "Description.h"

#include <nlohmann/json.hpp>

#include <map>

using namespace ngdialect;
using namespace ngdialect::onednn;
using dnnl::algorithm;
using dnnl::memory;
using nlohmann::json;

static algorithm findAlgorithm(const std::string &name) {
  static const std::map<std::string, algorithm> algorithms = {
      {"add", algorithm::binary_add},
      {"clip", algorithm::eltwise_clip_v2},

      {"gelu_tanh", algorithm::eltwise_gelu_tanh},
      {"hard_swish", algorithm::eltwise_hardswish},
      {"linear", algorithm::eltwise_linear},
      {"multiply", algorithm::binary_mul},
      {"relu", algorithm::eltwise_relu},
      {"subtract", algorithm::binary_sub},
      {"swish", algorithm::eltwise_swish}};
  return algorithms.at(name);
}

size_t Description::addOperand(int role, const json &operand) {
  operands.push_back({StepOperand(operand), role});
  for (size_t word : operands.back().getSizeWords())
    sizeWords.push_back(word);
  return operands.size() - 1;
}

Description::Description(const json &description) {
  addOperand(DNNL_ARG_SRC, description.at("source"));
  addOperand(DNNL_ARG_WEIGHTS, description.at("weights"));
  addOperand(DNNL_ARG_DST, description.at("result"));
  if (description.contains("bias"))
    bias = addOperand(DNNL_ARG_BIAS, description["bias"]);

  for (const json &postOp : description.at("postOps")) {
    int role = DNNL_ARG_ATTR_MULTIPLE_POST_OP(postOps.size()) | DNNL_ARG_SRC_1;
    if (postOp.contains("accumulate"))
      postOps.emplace_back();
    else if (postOp.contains("binary"))
      postOps.push_back({.algorithm = findAlgorithm(postOp["binary"]),
                         .operand = addOperand(role, postOp.at("operand"))});
    else
      postOps.push_back(
          {findAlgorithm(postOp.at("activation")), postOp.at("alpha"), postOp.at("beta")});
  }

  if (description.at("op") == "convolution") {
    convolution = {description.at("groups"), description.at("strides"), description.at("dilations"),
                   description.at("padBelow"), description.at("padAbove")};
    for (memory::dim &gap : convolution->gaps)
      --gap;
  }

  const json &offsets = description.at("weightOffsets");
  wordCount = offsets.size();
  if (const json &offset = offsets.at(operands[1].word); !offset.is_null())
    weightOffset = offset;
}

memory::desc Description::getLayout(const Operand &operand, Words words) const {
  auto [extents, strides] = operand.getLayout(words);
  if (convolution && operand.role == DNNL_ARG_BIAS)
    return {{extents[1]}, memory::data_type::f32, memory::format_tag::a};
  if (convolution && operand.role == DNNL_ARG_WEIGHTS && convolution->groups > 1) {
    extents[0] /= convolution->groups;
    strides.insert(strides.begin(), strides[0] * extents[0]);
    extents.insert(extents.begin(), convolution->groups);
  }
  return {extents, memory::data_type::f32, strides};
}

dnnl::primitive_desc Description::choosePrimitive(const dnnl::engine &engine, Words words) const {
  auto getLayoutOf = [&](size_t operand) { return getLayout(operands[operand], words); };
  dnnl::post_ops chain;
  for (const PostOp &postOp : postOps) {
    if (postOp.algorithm == algorithm::undef)
      chain.append_sum();
    else if (postOp.operand)
      chain.append_binary(postOp.algorithm, getLayoutOf(*postOp.operand));
    else
      chain.append_eltwise(postOp.algorithm, postOp.alpha, postOp.beta);
  }
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(chain);
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  // The environment could otherwise lower the precision.
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);

  // A product packs changing weights as it goes, but a convolution is slow without packed ones.
  memory::desc weights = getLayoutOf(1), biasLayout = bias ? getLayoutOf(*bias) : memory::desc();
  if (convolution || weightOffset)
    weights = {weights.get_dims(), memory::data_type::f32, memory::format_tag::any};
  if (!convolution)
    return dnnl::matmul::primitive_desc(engine, getLayoutOf(0), weights, biasLayout, getLayoutOf(2),
                                        attributes);
  return dnnl::convolution_forward::primitive_desc(
      engine, dnnl::prop_kind::forward_inference, algorithm::convolution_direct, getLayoutOf(0),
      weights, biasLayout, getLayoutOf(2), convolution->strides, convolution->gaps,
      convolution->padBelow, convolution->padAbove, attributes);
}
