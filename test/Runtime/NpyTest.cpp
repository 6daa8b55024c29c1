//===- NpyTest.cpp - Reading and writing .npy files -----------------------===//

#include "ngdialect/Driver/Npy.h"
#include "TestSupport.h"

using namespace ngdialect;
using namespace testing;
using namespace std::string_literals;

namespace {
class NpyTest : public FolderTest {
protected:
  llvm::Expected<Tensor> read(const std::string &type, const std::string &shape,
                              const std::string &elements, char version = 1,
                              const std::string &isFortran = "False") {
    std::string header =
        "{'descr': " + type + ", 'fortran_order': " + isFortran + ", 'shape': " + shape + ", }\n";
    std::string length(version == 1 ? 2 : 4, '\0');
    length[0] = header.size();
    return readNpy(write("a.npy", "\x93NUMPY"s + version + '\0' + length + header + elements));
  }
};
} // namespace

TEST_F(NpyTest, RoundTripsEveryTypeAndRank) {
  std::vector<uint64_t> data = {0x0100010100000101, 2, 3, 4, 5, 6};
  for (size_t type = 0; type < kElementTraits.size(); ++type) {
    for (std::vector<int64_t> shape : {std::vector<int64_t>(), {5}, {2, 3}, {2, 0, 3}}) {
      NgTensor original = {NgElementType(type), shape.size(), shape.data(), data.data()};
      unwrap(writeNpy(getPath("a.npy"), original));
      Tensor copy = unwrap(readNpy(getPath("a.npy")));
      EXPECT_EQ(formatType(copy.getView()), formatType(original));
      EXPECT_EQ(getBytes(copy.getView()), getBytes(original));
    }
  }
}

TEST_F(NpyTest, ReadsEachVersion) {
  for (char version : {1, 2, 3})
    EXPECT_EQ(getBytes(unwrap(read("'|u1'", "(3,)", "abc", version)).getView()), "abc");
  EXPECT_THAT(getMessage(read("'|u1'", "(3,)", "abc", 4)), HasSubstr("version 4"));
}

TEST_F(NpyTest, ReadsBigEndian) {
  EXPECT_EQ(getBytes(unwrap(read("'>i4'", "(2,)", "abcdefgh")).getView()), "dcbahgfe");
}

TEST_F(NpyTest, ReadsFortranOrder) {
  EXPECT_EQ(getBytes(unwrap(read("'|i1'", "(2, 3, 2)", "agciekbhdjfl", 1, "True")).getView()),
            "abcdefghijkl");
}

TEST_F(NpyTest, RefusesBadFiles) {
  EXPECT_THAT(getMessage(readNpy(getPath("none.npy"))), HasSubstr("none.npy: No such file"));
  EXPECT_THAT(getMessage(readNpy(write("a.npy", "1,2,3"))), EndsWith("a.npy: not a .npy file"));
  EXPECT_THAT(getMessage(readNpy(write("a.npy", "\x93NUMPY\1\0\x40\0{"s))), HasSubstr("truncated"));
  EXPECT_THAT(getMessage(read("'<f4'", "(2,)", "abcd")),
              EndsWith("f32[2] takes 8 bytes, but it holds 4"));
  EXPECT_THAT(getMessage(read("'<c8'", "()", "")), EndsWith("'<c8' is not supported"));
  EXPECT_THAT(getMessage(read("[('a', '<f4')]", "()", "")), HasSubstr("plain array"));
  for (const char *shape : {"(-1,)", "(a,)", "(4294967296, 4294967296)"})
    EXPECT_THAT(getMessage(read("'<f4'", shape, "")), EndsWith("is not valid")) << shape;
}
