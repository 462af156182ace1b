#include "output/NameSet.h"
#include "symbols/ErrorNames.h"
#include "symbols/Frameworks.h"
#include "symbols/Names.h"

#include <gtest/gtest.h>

#include <random>

namespace gpuinstr {
namespace {

TEST(Names, LoseWhatTellsLeastFirst) {
  const char *Name = "a::b::sort<a::less<int>, 4>";
  EXPECT_EQ(shortened(Name, 40), Name);
  EXPECT_EQ(shortened(Name, 20), "sort<less<int>, 4>");
  EXPECT_EQ(shortened(Name, 10), "sort<...>");
  EXPECT_EQ(shortened(Name, 6), "sort");
  EXPECT_EQ(shortened("transpose", 6), "tra...");
}

TEST(Names, LoseTheirSignature) {
  EXPECT_EQ(withoutSignature("(anonymous namespace)::f(int)"), "f");
  EXPECT_EQ(withoutSignature("A::operator()(int) const"), "A::operator()");
  EXPECT_EQ(withoutSignature("bool operator<(A, A)"), "operator<");
  EXPECT_EQ(withoutSignature("unsigned int f<void (int)>(int)"),
            "f<void (int)>");
  EXPECT_EQ(withoutSignature("f(int)::$_0::operator()() const"),
            "f::$_0::operator()");
  EXPECT_EQ(demangled("__nv_static_25__abc_4_a_cu_main__Z1kPi"), "k(int*)");
  EXPECT_EQ(demangled("i"), "i");
}

TEST(Names, KeepTheArgumentThatDiffers) {
  const auto Gemm = [](const char *Epilogue) {
    return std::string("lib::gemm<lib::Shape<128, 128, 32>, lib::RowMajor, ") +
           "lib::Epilogue<float, lib::" + Epilogue + "<float>>, lib::Swizzle>";
  };
  const NameSet Kernels({Gemm("Relu"), Gemm("Gelu")});
  for (const char *Word : {"Relu", "Gelu"}) {
    const std::string Shown = Kernels.fitted(Gemm(Word), 30);
    EXPECT_EQ(Shown.rfind("gemm<", 0), 0U) << Shown;
    EXPECT_NE(Shown.find(Word), std::string::npos) << Shown;
  }
}

TEST(Names, KeepTheirStartBesideTheLineThatDiffers) {
  const std::string Name = "lambda in advect_the_cells:150";
  EXPECT_EQ(NameSet({Name, "lambda in advect_the_cells:205"}).fitted(Name, 24),
            "lambda in advect_...150");
}

TEST(Names, OfDifferentKernelsNeverLookAlike) {
  std::mt19937 Random(1);
  const std::vector<std::string> Pieces = {
      "a::", "reduce", "_tile", "<", ">", ", ", "float", "128", "\u00e9"};
  for (int Round = 0; Round < 200; ++Round) {
    std::vector<size_t> Common(5 + Random() % 40);
    for (size_t &Piece : Common)
      Piece = Random() % Pieces.size();
    std::set<std::string> Names;
    for (int Variant = 0; Variant < 12; ++Variant) {
      Common[Random() % Common.size()] = Random() % Pieces.size();
      std::string Name = "k";
      for (const size_t Piece : Common)
        Name += Pieces[Piece];
      Names.insert(Name);
    }
    const NameSet Kernels(Names);
    const size_t Width = 16 + Random() % 60;
    std::set<std::string> Shown;
    for (const std::string &Name : Names) {
      const std::string Form = Kernels.fitted(Name, Width);
      EXPECT_LE(Form.size(), Width) << Name;
      EXPECT_TRUE(Shown.insert(Form).second) << Form;
    }
  }
}

TEST(Names, OfFunctionsAreThoseInTheSource) {
  EXPECT_EQ(functionTitle("Solver<float>::step"), "Solver::step");
  EXPECT_EQ(functionTitle("solve::$_0::operator()"), "lambda in solve");
  EXPECT_EQ(functionTitle("thrust::THRUST_300001_SM_900_NS::copy<int *>"),
            "thrust::copy");
  EXPECT_EQ(withoutVersions("cuda::std::__4::plus<a::__fill::f>"),
            "cuda::std::plus<a::__fill::f>");
  EXPECT_EQ(nameInSymbol("_ZN3lib6reduceIdEENSt9enable_ifIXsrN"),
            "lib::reduce");
  EXPECT_EQ(functionTitle("Sum<int>::operator()<a::b>"), "Sum::operator()");
  EXPECT_EQ(functionTitle("solve.part.0.isra.1"), "solve");
  EXPECT_EQ(homesOfLambdas(demangled("_Z3runIZ5solvevEUliE_EvT_")).at(0),
            "solve");
  EXPECT_TRUE(homesOfLambdas("void run<Functor>(Functor)").empty());
}

TEST(ErrorNames, DependOnTheApi) {
  EXPECT_EQ(errorName("cudaMemcpy", 700), "cudaErrorIllegalAddress");
  EXPECT_EQ(errorName("cuMemcpy", 700), "CUDA_ERROR_ILLEGAL_ADDRESS");
  EXPECT_EQ(errorName("clFinish", -36), "CL_INVALID_COMMAND_QUEUE");
  EXPECT_EQ(errorName("ncclSend", 4), "ncclInvalidArgument");
  EXPECT_EQ(errorName("MPI_Send", 2), "");
  EXPECT_EQ(errorName("cudaMemcpy", 123456), "");
}

bool isFrameworks(const char *Source, const char *Function) {
  return Frameworks().ownerOf({Source, 1, Function, "a.out"}) ==
         Frameworks::Owner::Framework;
}

TEST(Frameworks, AreKnownWhereverTheyLie) {
  EXPECT_TRUE(isFrameworks("/p/tpl/src/Cuda/Kokkos_Cuda_Instance.cpp", "f"));
  EXPECT_TRUE(isFrameworks("/p/extern/x/forall.hpp", "RAJA::forall<P>"));
  EXPECT_TRUE(isFrameworks("/p/Base/AMReX_GpuLaunch.H", "launch"));
  EXPECT_TRUE(isFrameworks("/p/cccl/cub/device/dispatch.cuh", "Invoke"));
}

TEST(Frameworks, DoNotTakeAProgramThatIsNamedAfterThem) {
  EXPECT_FALSE(isFrameworks("/p/src/thrust/ThrustStream.cu", "Stream::add"));
  EXPECT_FALSE(isFrameworks("/p/src/kokkos/KokkosStream.hpp", "Stream::add"));
  EXPECT_FALSE(isFrameworks("/p/src/problem.cpp", "amrex::probinit"));
  EXPECT_FALSE(isFrameworks("/p/Kokkos_Example.cpp", "main"));
  EXPECT_FALSE(isFrameworks("/p/cube.h", "cube::draw"));
}

} // namespace
} // namespace gpuinstr
