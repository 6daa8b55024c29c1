//===- ContextTest.cpp - Binding inputs and calling models ----------------===//

#include "TestSupport.h"

#include <numeric>
#include <thread>

using namespace ngdialect;
using namespace testing;

static thread_local size_t allocationCount = 0;

void *operator new(size_t size) {
  ++allocationCount;
  return std::malloc(size);
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }

namespace {
class ContextTest : public FolderTest {
protected:
  Model model = unwrap(load(TestArtifact::mirror()));
  Context context = unwrap(Context::create(model));
};
} // namespace

/// Whether a call on vectors of `size` elements gives the right result.
static bool mirrorsCorrectly(Context &context, size_t size) {
  std::vector<float> x(size);
  std::iota(x.begin(), x.end(), 0);
  std::vector<float> expected;
  for (size_t i = 0; i < size; ++i)
    expected.push_back(2 * (size - 1 - i) + i);
  return runMirror(context, x, x) == expected;
}

TEST_F(ContextTest, RunsSizesThatGrowAndShrink) {
  for (size_t size : {3, 0, 1000, 1, 600000, 4}) {
    EXPECT_TRUE(mirrorsCorrectly(context, size)) << size;
    EXPECT_THAT(context.getOutputs()[0].data, NotNull());
    EXPECT_EQ(uintptr_t(context.getOutputs()[0].data) % NG_ALIGNMENT, 0u);
  }
}

TEST_F(ContextTest, AllocatesNothingOnceWarm) {
  std::vector<float> x(100);
  runMirror(context, x, x);
  const void *output = context.getOutputs()[0].data;
  size_t countBefore = allocationCount;
  unwrap(bindVector(context, 0, x));
  unwrap(context.run());
  EXPECT_EQ(allocationCount, countBefore);
  EXPECT_EQ(context.getOutputs()[0].data, output);
}

TEST_F(ContextTest, KeepsSubnormals) {
  float tiny = std::numeric_limits<float>::denorm_min();
  std::vector<float> x(64, tiny);
  EXPECT_THAT(runMirror(context, x, x), Each(3 * tiny));
}

TEST_F(ContextTest, RefusesWrongInputsAndKeepsTheEarlierBinding) {
  std::vector<float> x = {1, 2};
  runMirror(context, x, x);
  int64_t shape[] = {2, 1, -1};
  auto refuse = [&](NgTensor tensor) { return getMessage(context.bindInput(0, tensor)); };
  EXPECT_EQ(refuse({NG_F64, 1, shape, x.data()}),
            "model.ngx: input 'x' must be f32[n], but is f64[2]");
  EXPECT_THAT(refuse({NG_F32, 2, shape, x.data()}), EndsWith("but is f32[2, 1]"));
  EXPECT_THAT(refuse({NG_F32, 1, shape + 2, x.data()}), EndsWith("but is f32[-1]"));
  EXPECT_THAT(refuse({NG_F32, 1, shape, nullptr}), EndsWith("has no data"));
  EXPECT_THAT(refuse({NG_F32, 1, shape, reinterpret_cast<char *>(x.data()) + 1}),
              HasSubstr("not aligned"));
  EXPECT_THAT(getMessage(bindVector(context, 2, x)), EndsWith("no input 2: the model has 2"));
  unwrap(context.run());
  EXPECT_THAT(getElements<float>(context.getOutputs()[0]), ElementsAre(5, 4));
}

TEST_F(ContextTest, ChecksStaticDimensions) {
  Context fixed = unwrap(Context::create(unwrap(load(
      TestArtifact::mirror().set(R"({"inputs": [{"name": "x", "type": "f32", "shape": [3]}]})")))));
  EXPECT_THAT(getMessage(bindVector(fixed, 0, {1, 2})), EndsWith("must be f32[3], but is f32[2]"));
}

TEST_F(ContextTest, ChecksTheInputsTogether) {
  std::vector<float> x = {1, 2}, y = {1};
  unwrap(bindVector(context, 0, x));
  EXPECT_EQ(getMessage(context.run()), "model.ngx: input 'y' is not bound");
  unwrap(bindVector(context, 1, y));
  EXPECT_EQ(getMessage(context.run()),
            "model.ngx: input 'y' must be f32[n], but is f32[1]: input 'x' makes n 2");
}

TEST_F(ContextTest, SurvivesTheModelsFailure) {
  EXPECT_TRUE(mirrorsCorrectly(context, 5));
  std::vector<float> unlucky(13);
  unwrap(bindVector(context, 0, unlucky));
  unwrap(bindVector(context, 1, unlucky));
  EXPECT_EQ(getMessage(context.run()), "model.ngx: node 'luck': size 13 in call 1");
  EXPECT_TRUE(mirrorsCorrectly(context, 5));
}

TEST_F(ContextTest, TakesItsOwnResultsAsInputs) {
  std::vector<float> ones = {1, 1};
  runMirror(context, ones, ones);
  for (auto [input, sum] : {std::pair(0, 7), {1, 13}, {0, 33}, {0, 73}}) {
    unwrap(context.bindInput(input, context.getOutputs()[0]));
    unwrap(context.run());
    EXPECT_THAT(getElements<float>(context.getOutputs()[0]), ElementsAre(sum, sum));
  }
}

TEST_F(ContextTest, WritesToTheCallersMemory) {
  struct alignas(NG_ALIGNMENT) Block {
    float elements[2];
  } blocks[2];
  auto allocate = [](void *blocks, size_t output, size_t byteCount) -> void * {
    return byteCount <= sizeof(Block::elements) ? static_cast<Block *>(blocks) + output : nullptr;
  };
  context = unwrap(Context::create(model, {.allocateOutput = allocate, .allocator = blocks}));
  runMirror(context, {1, 2}, {10, 20});
  EXPECT_THAT(blocks[0].elements, ElementsAre(14, 22));

  std::vector<float> tooLong(3);
  for (size_t input : {0, 1})
    unwrap(bindVector(context, input, tooLong));
  EXPECT_EQ(getMessage(context.run()), "model.ngx: cannot allocate 12 bytes");
}

TEST_F(ContextTest, PoisonsTheArenaBeforeEachCall) {
  context = unwrap(Context::create(model, {.poison = true}));
  for (int call = 0; call < 2; ++call) {
    EXPECT_TRUE(mirrorsCorrectly(context, 8));
    EXPECT_THAT(getElements<uint32_t>(context.getOutputs()[1]), ElementsAre(UINT32_MAX));
  }
}

TEST_F(ContextTest, ProfilesOnlyWhenAsked) {
  EXPECT_THAT(context.getProfile(), IsEmpty());
  context = unwrap(Context::create(model, {.profile = true}));
  for (int call = 0; call < 3; ++call)
    runMirror(context, {1}, {2});
  EXPECT_THAT(context.getProfile(),
              ElementsAre(Field(&NgStepRun::step, 0), Field(&NgStepRun::step, 1)));
}

TEST_F(ContextTest, SharesAModelBetweenThreads) {
  std::vector<std::jthread> threads;
  for (size_t thread = 0; thread < 8; ++thread)
    threads.emplace_back([this, thread] {
      Context own = unwrap(Context::create(model));
      for (size_t call = 0; call < 200; ++call)
        ASSERT_TRUE(mirrorsCorrectly(own, 100 * thread + 20 + call));
    });
}
