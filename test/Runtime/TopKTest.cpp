//===- TopKTest.cpp - The built-in top_k step -----------------------------===//

#include "TestSupport.h"

#include <random>

using namespace ngdialect;
using namespace testing;

namespace {
class TopKTest : public FolderTest {
protected:
  llvm::Expected<Model> loadTopK(NgElementType type, bool largest, bool tiesToLast = false,
                                 llvm::StringRef indexType = "i64") {
    return load(
        TestArtifact::topK(llvm::json::Object{{"op", "top_k"},
                                              {"type", llvm::StringRef(kElementTraits[type].name)},
                                              {"indexType", indexType},
                                              {"largest", largest},
                                              {"tiesToLast", tiesToLast}}));
  }

  static llvm::Expected<Context> run(const Model &model, std::array<int64_t, 3> shape,
                                     const void *data, int64_t k) {
    Context context = unwrap(Context::create(model));
    unwrap(context.bindInput(0, {model.getInputs()[0].type, 3, shape.data(), data}));
    unwrap(context.bindInput(1, {NG_I64, 0, nullptr, &k}));
    if (llvm::Error error = context.run())
      return error;
    return context;
  }

  /// The indices of all of `row`, from its smallest element to its largest.
  template <typename T>
  std::vector<int64_t> argsort(NgElementType type, std::vector<T> row) {
    int64_t size = row.size();
    Model model = unwrap(loadTopK(type, /*largest=*/false));
    return getElements<int64_t>(unwrap(run(model, {1, size, 1}, row.data(), size)).getOutputs()[0]);
  }
};
} // namespace

TEST_F(TopKTest, OrdersFloatsWithNaNLastAndZerosEqual) {
  // NaN, infinity, +0, -0, -NaN, -infinity, 1, -1.
  auto order = ElementsAre(5, 7, 2, 3, 6, 1, 0, 4);
  EXPECT_THAT(argsort<float>(NG_F32, {NAN, INFINITY, 0.0, -0.0, -NAN, -INFINITY, 1, -1}), order);
  EXPECT_THAT(argsort<double>(NG_F64, {NAN, INFINITY, 0.0, -0.0, -NAN, -INFINITY, 1, -1}), order);
  EXPECT_THAT(
      argsort<uint16_t>(NG_F16, {0x7e00, 0x7c00, 0, 0x8000, 0xfc01, 0xfc00, 0x3c00, 0xbc00}),
      order);
  EXPECT_THAT(
      argsort<uint16_t>(NG_BF16, {0x7fc0, 0x7f80, 0, 0x8000, 0xff81, 0xff80, 0x3f80, 0xbf80}),
      order);
}

TEST_F(TopKTest, OrdersIntegersByTheirSignedness) {
  auto checkWidth = [&]<typename T>(NgElementType signedType, NgElementType unsignedType, T min) {
    std::vector<T> row = {1, -1, min, 0};
    EXPECT_THAT(argsort(signedType, row), ElementsAre(2, 1, 3, 0));
    EXPECT_THAT(argsort(unsignedType, row), ElementsAre(3, 0, 2, 1));
  };
  checkWidth(NG_I8, NG_U8, int8_t(INT8_MIN));
  checkWidth(NG_I16, NG_U16, int16_t(INT16_MIN));
  checkWidth(NG_I32, NG_U32, INT32_MIN);
  checkWidth(NG_I64, NG_U64, INT64_MIN);
  EXPECT_THAT(argsort<uint8_t>(NG_BOOL, {1, 0, 1, 0}), ElementsAre(1, 3, 0, 2));
}

TEST_F(TopKTest, MatchesAFullSortAlongAMiddleAxis) {
  constexpr int64_t kOuter = 5, kAxisSize = 700, kInner = 3;
  std::mt19937 generator;
  std::vector<int32_t> data(kOuter * kAxisSize * kInner);
  std::ranges::generate(data, [&] { return int32_t(generator() % 200) - 100; });

  for (auto [largest, tiesToLast] :
       {std::pair(false, false), {false, true}, {true, false}, {true, true}}) {
    Model model = unwrap(loadTopK(NG_I32, largest, tiesToLast, "i32"));
    for (int64_t k : {0, 1, 7, 100, 700}) {
      std::vector<int32_t> indices(kOuter * k * kInner), values(indices.size());
      for (int64_t row = 0; row < kOuter * kInner; ++row) {
        auto getOffset = [&](int64_t length, int64_t index) {
          return (row / kInner * length + index) * kInner + row % kInner;
        };
        std::vector<std::pair<int32_t, int32_t>> ranking;
        for (int32_t index = 0; index < kAxisSize; ++index) {
          int32_t value = data[getOffset(kAxisSize, index)];
          ranking.emplace_back(largest ? -value : value, tiesToLast ? -index : index);
        }
        std::ranges::sort(ranking);
        for (int64_t place = 0; place < k; ++place) {
          int32_t index = indices[getOffset(k, place)] = std::abs(ranking[place].second);
          values[getOffset(k, place)] = data[getOffset(kAxisSize, index)];
        }
      }
      Context context = unwrap(run(model, {kOuter, kAxisSize, kInner}, data.data(), k));
      EXPECT_EQ(getElements<int32_t>(context.getOutputs()[0]), indices) << k;
      EXPECT_EQ(getElements<int32_t>(context.getOutputs()[1]), values) << k;
    }
  }
}

TEST_F(TopKTest, RefusesABadK) {
  Model model = unwrap(loadTopK(NG_F32, /*largest=*/true));
  float data[] = {1, 2};
  EXPECT_EQ(getMessage(run(model, {1, 2, 1}, data, 3)),
            "model.ngx: node 'best': cannot take the top 3 of 2 elements");
  EXPECT_EQ(getMessage(run(model, {1, 2, 1}, data, -1)),
            "model.ngx: output 'indices' cannot be i64[1, -1, 1]");
}

TEST_F(TopKTest, RefusesABadDescription) {
  EXPECT_THAT(getMessage(loadTopK(NG_F32, true, false, "u8")), HasSubstr("unknown step"));
}
