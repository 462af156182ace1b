#include "cuda/cupti/Buffers.h"
#include "cuda/cupti/Issuers.h"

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

TEST(Correlations, OutlastTheFullBuffersOfManyThreads) {
  constexpr uint32_t Launches = 400'000;
  Correlations Calls;
  for (uint32_t Id = 1; Id <= Launches; ++Id)
    Calls.store({Id, true, {}});
  for (uint32_t Id = 1; Id <= Launches; ++Id)
    ASSERT_TRUE(Calls.match(Id)) << Id;
  for (uint32_t Id = Launches + 1; Id <= 2 * Launches; ++Id)
    Calls.store({Id, true, {}});
  EXPECT_TRUE(Calls.match(Launches + 1));
  EXPECT_FALSE(Calls.match(1));
}

} // namespace
} // namespace gpuinstr::cuda
