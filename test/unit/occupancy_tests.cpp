#include "profile/Shape.h"

#include <cuda_occupancy.h>
#include <gtest/gtest.h>
#include <random>

namespace gpuinstr {
namespace {

struct Chip {
  uint32_t Architecture;
  uint32_t Threads;
  uint32_t Blocks;
  uint32_t SharedKiB;
  uint32_t Reserved;
};

int blocksByToolkit(const Chip &On, int Threads, int Registers, size_t Shared) {
  cudaOccDeviceProp Device;
  Device.computeMajor = static_cast<int>(On.Architecture / 10);
  Device.computeMinor = static_cast<int>(On.Architecture % 10);
  Device.maxThreadsPerBlock = 1024;
  Device.maxThreadsPerMultiprocessor = static_cast<int>(On.Threads);
  Device.regsPerBlock = Device.regsPerMultiprocessor = 65536;
  Device.warpSize = 32;
  Device.numSms = 1;
  Device.sharedMemPerMultiprocessor = size_t{On.SharedKiB} << 10;
  Device.sharedMemPerBlock = 48 << 10;
  Device.sharedMemPerBlockOptin =
      Device.sharedMemPerMultiprocessor - On.Reserved;
  Device.reservedSharedMemPerBlock = On.Reserved;
  cudaOccFuncAttributes Kernel;
  Kernel.maxThreadsPerBlock = 1024;
  Kernel.numRegs = Registers;
  Kernel.numBlockBarriers = 1;
  const cudaOccDeviceState State;
  cudaOccResult Result{};
  EXPECT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&Result, &Device, &Kernel,
                                                    &State, Threads, Shared),
            CUDA_OCC_SUCCESS);
  return Result.activeBlocksPerMultiprocessor;
}

TEST(Occupancy, AgreesWithTheToolkitsCalculator) {
  std::mt19937 Random(1);
  for (const Chip &On :
       {Chip{75, 1024, 16, 64, 0}, Chip{80, 2048, 32, 164, 1024},
        Chip{86, 1536, 16, 100, 1024}, Chip{90, 2048, 32, 228, 1024}})
    for (int Round = 0; Round < 2000; ++Round) {
      const unsigned Threads = 1 + Random() % (Round % 2 ? 1024 : 128);
      Shape Launch;
      Launch.Grid = {1, 1, 1};
      Launch.Block = {Threads, 1, 1};
      Launch.Registers = 4 + Random() % 252;
      Launch.SharedBytes = Round % 3 ? Random() % (48 << 10) : 0;
      const std::optional<Occupancy> Fit = occupancyOf(
          Launch, {true, false, On.Architecture, 1, 32, On.Threads, On.Blocks,
                   65536, On.SharedKiB << 10, On.Reserved, 0, 0, 0});
      ASSERT_EQ(Fit ? Fit->BlocksPerUnit : 0,
                blocksByToolkit(On, static_cast<int>(Threads),
                                static_cast<int>(*Launch.Registers),
                                *Launch.SharedBytes))
          << On.Architecture << ", round " << Round;
    }
}

} // namespace
} // namespace gpuinstr
