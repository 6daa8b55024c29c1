//===- Formulas.h - What cuDNN's operations compute -----------------------===//

#ifndef NGDIALECT_TEST_CUDA_DOUBLE_FORMULAS_H
#define NGDIALECT_TEST_CUDA_DOUBLE_FORMULAS_H

#include "Array.h"

#include <array>
#include <span>

struct Window {
  List getResultSizes(const List &input, const List &filters) const;

  List strides, dilations, padBelow, padAbove;
};

/// Given a convolution's input, filters and result, of which the one at `unknown` holds zeros,
/// returns that one: the result, or a gradient.
Array convolve(std::array<Array, 3> tensors, size_t unknown, const Window &window);

/// `term` may have sizes of 1.
Array addBroadcast(Array x, const Array &term);

/// The dimensions are batch, heads, sequence and width.
Array attend(const Array &query, const Array &key, const Array &value, double scale);

/// By channel. The variance is the biased one.
struct Statistics {
  Array mean, variance;
};

Statistics measureChannels(const Array &x);
Array normalize(Array x, const Array &gamma, const Array &beta, const Statistics &statistics,
                double epsilon);
/// The gradients of the input, gamma and beta.
std::vector<Array> differentiateBatchNorm(const Array &x, const Array &delta, const Array &gamma,
                                          double epsilon);

/// `gates` has the input weights, hidden weights and bias of the input, forget, cell and output
/// gates in turn. Returns the sequence and the last states.
std::vector<Array> runLstm(const Array &x, Array hidden, Array cell, std::span<const Array> gates);

#endif // NGDIALECT_TEST_CUDA_DOUBLE_FORMULAS_H
