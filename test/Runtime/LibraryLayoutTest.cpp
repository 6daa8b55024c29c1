//===- LibraryLayoutTest.cpp - Layouts as NVIDIA's libraries take them ----===//

#include "CuBLAS/Product.h"
#include "CuDNN/Images.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

using namespace ngdialect;
using namespace ngdialect::cuda;

TEST(StepOperand, MergesAxesAndReadsDynamicSizes) {
  StepOperand operand(nlohmann::json::parse(
      R"({"word": 1, "shape": [-1, 3, -1, 5], "dimensions": [[], [2, 3], [0, 1]]})"));
  EXPECT_EQ(operand.getSizeWords(), (std::vector<size_t>{2, 3}));
  EXPECT_EQ(operand.getLayout(std::array<NgWord, 4>{-1, -1, 2, 4}),
            (StridedLayout{{1, 20, 6}, {120, 1, 20}}));
}

TEST(Product, RowsBecomeColumns) {
  EXPECT_EQ(toColumnMajor({{2, 3, 4}, {12, 4, 1}}), (Matrices{4, 3, 4, 2, 12, false}));
  // Attention's heads, side by side.
  EXPECT_EQ(toColumnMajor({{2, 3, 4}, {4, 8, 1}}), (Matrices{4, 3, 8, 2, 4, false}));
}

TEST(Product, ColumnsAreTransposed) {
  EXPECT_EQ(toColumnMajor({{1, 3, 4}, {12, 1, 3}}), (Matrices{3, 4, 3, 1, 0, true}));
}

TEST(Product, VectorsHaveValidLeadingDimensions) {
  EXPECT_EQ(toColumnMajor({{1, 1, 4}, {4, 1, 1}}), (Matrices{4, 1, 4, 1, 0, false}));
  EXPECT_EQ(toColumnMajor({{1, 3, 1}, {3, 1, 3}}), (Matrices{1, 3, 1, 1, 0, false}));
  EXPECT_EQ(toColumnMajor({{2, 1, 4}, {1, 8, 2}}), (Matrices{1, 4, 2, 2, 1, true}));
}

TEST(Images, ChannelsLieLast) {
  EXPECT_EQ(getChannelsLastLayout({2, 3, 4, 5}), (StridedLayout{{2, 3, 4, 5}, {60, 1, 15, 3}}));
  EXPECT_EQ(getChannelsLastLayout({1, 8, 1, 1, 1}).strides, (std::vector<int64_t>{8, 1, 8, 8, 8}));
}

TEST(Images, OneAxisBecomesTwo) {
  EXPECT_EQ(getChannelsLastLayout({2, 3, 5}), (StridedLayout{{2, 3, 1, 5}, {15, 1, 15, 3}}));
  EXPECT_EQ(addSpatialAxis({7}, 1, 0), (std::vector<int64_t>{0, 7}));
}
