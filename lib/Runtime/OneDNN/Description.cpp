//===- Description.cpp - A step that oneDNN runs --------------------------===//

#include "Description.h"

#include <nlohmann/json.hpp>

#include <map>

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

memory::desc Operand::getLayout(Words words) const {
  std::vector<int64_t> sizes = shape, steps(shape.size());
  for (size_t next = word; int64_t &size : sizes)
    if (size < 0)
      size = words[++next];
  int64_t elementCount = 1;
  for (size_t axis = sizes.size(); axis-- > 0;) {
    steps[axis] = elementCount;
    elementCount *= std::max<int64_t>(sizes[axis], 1);
  }

  memory::dims extents(dimensions.size(), 1), strides(dimensions.size());
  for (size_t dimension = 0; dimension < dimensions.size(); ++dimension) {
    for (size_t axis : dimensions[dimension]) {
      extents[dimension] *= sizes[axis];
      strides[dimension] = steps[axis];
    }
    if (dimensions[dimension].empty())
      strides[dimension] = elementCount;
  }
  return {extents, memory::data_type::f32, strides};
}

size_t Description::addOperand(int role, const json &operand) {
  const Operand &added = operands.emplace_back(
      Operand{role, operand.at("word"), operand.at("shape"), operand.at("dimensions")});
  for (size_t next = added.word; int64_t size : added.shape)
    if (size < 0)
      sizeWords.push_back(++next);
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
  memory::desc layout = operand.getLayout(words);
  if (!convolution)
    return layout;
  memory::dims extents = layout.get_dims(), strides = layout.get_strides();
  if (operand.role == DNNL_ARG_BIAS)
    return {{extents[1]}, memory::data_type::f32, memory::format_tag::a};
  if (operand.role == DNNL_ARG_WEIGHTS && convolution->groups > 1) {
    extents[0] /= convolution->groups;
    strides.insert(strides.begin(), strides[0] * extents[0]);
    extents.insert(extents.begin(), convolution->groups);
    return {extents, memory::data_type::f32, strides};
  }
  return layout;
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
