//===- Formulas.cpp - What cuDNN's operations compute ---------------------===//

#include "Formulas.h"

#include <algorithm>
#include <cmath>
#include <numeric>

/// How many elements a batch has for each channel.
static int64_t getArea(const Array &x) { return std::ssize(x.values) / x.sizes[0] / x.sizes[1]; }

static double dot(const Array &a, int64_t aRow, const Array &b, int64_t bRow) {
  int64_t width = a.sizes.back();
  auto first = a.values.begin() + aRow * width;
  return std::inner_product(first, first + width, b.values.begin() + bRow * width, 0.0);
}

List Window::getResultSizes(const List &input, const List &filters) const {
  List sizes = {input[0], filters[0]};
  for (size_t axis = 0; axis + 2 < input.size(); ++axis) {
    int64_t span = (filters.at(axis + 2) - 1) * dilations.at(axis) + 1;
    sizes.push_back(
        (input[axis + 2] + padBelow.at(axis) + padAbove.at(axis) - span) / strides.at(axis) + 1);
  }
  return sizes;
}

/// The pixel of the input that a tap meets at a place of the window, or -1 in the padding.
static int64_t findPixel(const List &sizes, const List &place, const List &tap,
                         const Window &window) {
  int64_t pixel = 0;
  for (size_t axis = 0; axis < place.size(); ++axis) {
    int64_t index = place[axis] * window.strides[axis] + tap[axis] * window.dilations[axis] -
                    window.padBelow[axis];
    if (index < 0 || index >= sizes[axis + 2])
      return -1;
    pixel = pixel * sizes[axis + 2] + index;
  }
  return pixel;
}

Array convolve(std::array<Array, 3> tensors, size_t unknown, const Window &window) {
  auto &[x, w, y] = tensors;
  int64_t depth = w.sizes[1], count = w.sizes[0], groupSize = count * depth / x.sizes[1];
  int64_t xArea = getArea(x), wArea = getArea(w), yArea = getArea(y);
  List places(y.sizes.begin() + 2, y.sizes.end()), taps(w.sizes.begin() + 2, w.sizes.end());
  List place(places.size()), tap(taps.size());
  for (int64_t yPixel = 0; yPixel < yArea; ++yPixel, advance(place, places)) {
    for (int64_t wPixel = 0; wPixel < wArea; ++wPixel, advance(tap, taps)) {
      int64_t xPixel = findPixel(x.sizes, place, tap, window);
      for (int64_t row = 0; xPixel >= 0 && row < y.sizes[0] * count; ++row) {
        int64_t filter = row % count, first = row / count * x.sizes[1] + filter / groupSize * depth;
        for (int64_t channel = 0; channel < depth; ++channel) {
          double *terms[] = {&x[(first + channel) * xArea + xPixel],
                             &w[(filter * depth + channel) * wArea + wPixel],
                             &y[row * yArea + yPixel]};
          *terms[unknown] += *terms[(unknown + 1) % 3] * *terms[(unknown + 2) % 3];
        }
      }
    }
  }
  return tensors[unknown];
}

Array addBroadcast(Array x, const Array &term) {
  List position(x.sizes.size());
  for (double &value : x.values) {
    int64_t index = 0;
    for (size_t axis = 0; axis < position.size(); ++axis)
      index = index * term.sizes.at(axis) + position[axis] % term.sizes[axis];
    value += term[index];
    advance(position, x.sizes);
  }
  return x;
}

Array attend(const Array &query, const Array &key, const Array &value, double scale) {
  int64_t keyCount = key.sizes[2], width = value.sizes[3];
  Array result({query.sizes[0], query.sizes[1], query.sizes[2], width});
  for (int64_t row = 0; row < std::ssize(result.values) / width; ++row) {
    int64_t first = row / query.sizes[2] * keyCount;
    Array weights({keyCount});
    for (int64_t k = 0; k < keyCount; ++k)
      weights[k] = scale * dot(query, row, key, first + k);
    double greatest = std::ranges::max(weights.values), total = 0;
    for (double &weight : weights.values)
      total += weight = std::exp(weight - greatest);
    for (int64_t k = 0; k < keyCount; ++k)
      for (int64_t column = 0; column < width; ++column)
        result[row * width + column] += weights[k] / total * value[(first + k) * width + column];
  }
  return result;
}

/// Calls `visit` with the index and the channel of each element.
static void forEachElement(const Array &x, auto visit) {
  for (int64_t index = 0, area = getArea(x); index < std::ssize(x.values); ++index)
    visit(index, index / area % x.sizes[1]);
}

Statistics measureChannels(const Array &x) {
  Array mean({x.sizes[1]}), variance = mean;
  double count = double(x.sizes[0] * getArea(x));
  forEachElement(x, [&](int64_t i, int64_t c) { mean[c] += x[i] / count; });
  forEachElement(x,
                 [&](int64_t i, int64_t c) { variance[c] += std::pow(x[i] - mean[c], 2) / count; });
  return {mean, variance};
}

Array normalize(Array x, const Array &gamma, const Array &beta, const Statistics &statistics,
                double epsilon) {
  forEachElement(x, [&](int64_t i, int64_t c) {
    x[i] = (x[i] - statistics.mean[c]) / std::sqrt(statistics.variance[c] + epsilon) * gamma[c] +
           beta[c];
  });
  return x;
}

std::vector<Array> differentiateBatchNorm(const Array &x, const Array &delta, const Array &gamma,
                                          double epsilon) {
  Statistics statistics = measureChannels(x);
  Array dx(x.sizes), dGamma(gamma.sizes), dBeta(gamma.sizes);
  auto getFactor = [&](int64_t c) { return 1 / std::sqrt(statistics.variance[c] + epsilon); };
  auto getUnit = [&](int64_t i, int64_t c) { return (x[i] - statistics.mean[c]) * getFactor(c); };
  forEachElement(x, [&](int64_t i, int64_t c) {
    dGamma[c] += delta[i] * getUnit(i, c);
    dBeta[c] += delta[i];
  });
  double count = double(x.sizes[0] * getArea(x));
  forEachElement(x, [&](int64_t i, int64_t c) {
    dx[i] = gamma[c] * getFactor(c) * (delta[i] - (dBeta[c] + getUnit(i, c) * dGamma[c]) / count);
  });
  return {dx, dGamma, dBeta};
}

std::vector<Array> runLstm(const Array &x, Array hidden, Array cell, std::span<const Array> gates) {
  int64_t batch = x.sizes[1], width = hidden.sizes.back();
  Array sequence({x.sizes[0], batch, width});
  auto sigmoid = [](double value) { return 1 / (1 + std::exp(-value)); };
  for (int64_t step = 0; step < x.sizes[0]; ++step) {
    Array before = hidden;
    for (int64_t index = 0; index < batch * width; ++index) {
      int64_t row = index / width, column = index % width;
      auto sum = [&](size_t gate) {
        return dot(x, step * batch + row, gates[3 * gate], column) +
               dot(before, row, gates[3 * gate + 1], column) + gates[3 * gate + 2][column];
      };
      cell[index] = sigmoid(sum(1)) * cell[index] + sigmoid(sum(0)) * std::tanh(sum(2));
      hidden[index] = sigmoid(sum(3)) * std::tanh(cell[index]);
      sequence[step * batch * width + index] = hidden[index];
    }
  }
  return {sequence, hidden, cell};
}
