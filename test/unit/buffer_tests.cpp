#include "cuda/cupti/Buffers.h"

#include <gtest/gtest.h>

#include <cstring>
#include <utility>

namespace gpuinstr::cuda {
namespace {

TEST(Buffers, GiveEachByteOnceAndComeBackEmpty) {
  Buffers Lent;
  std::string Read;
  const auto Append = [&](Buffers::Unread Part) {
    Read.append(reinterpret_cast<char *>(Part.Bytes), Part.Size);
  };
  for (int Round = 0; Round < 2; ++Round) {
    size_t Size = 0;
    uint8_t *Buffer = Lent.lend(Size);
    ASSERT_EQ(Buffer[0], 0);
    std::memcpy(Buffer, "abcdefgh", sizeof "abcdefgh");
    for (const size_t Finished : {3, 0, 2})
      Lent.readLent([&](Buffers::Unread &Part) {
        Part.Size = Finished;
        Append(Part);
      });
    EXPECT_EQ(Read, "abcde");
    Lent.takeBack(Buffer, 8);
    EXPECT_FALSE(Lent.anyLent());
    Lent.readFilled(Append);
    EXPECT_EQ(std::exchange(Read, ""), "abcdefgh");
  }
}

} // namespace
} // namespace gpuinstr::cuda
