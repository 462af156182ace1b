#include "driver/AddedFlags.h"
#include "driver/Architectures.h"
#include "driver/Compiler.h"
#include "driver/HostCommand.h"
#include "rewriter/Edits.h"
#include "rewriter/Prune.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <gtest/gtest.h>

namespace gpuinstr {
namespace {

Command words(llvm::StringRef Line) {
  llvm::SmallVector<llvm::StringRef> Parts;
  llvm::SplitString(Line, Parts);
  return {Parts.begin(), Parts.end()};
}

HostCommand host(llvm::StringRef Line) { return {words(Line), false}; }

std::string withOldest75(llvm::StringRef Line) {
  NvccCommand Nvcc(words(Line), "", "");
  replaceDroppedArchitectures(Nvcc, 75);
  Scratch Files;
  return llvm::join(llvm::cantFail(Nvcc.write(Files)).Arguments, " ");
}

std::string pruned(const std::string &Code) {
  const Unit Lexed = lexUnit(Code, "a.cpp", {true, false, "c++17"});
  EXPECT_EQ(withoutUnusedFunctions(Lexed).size(), Code.size());
  return llvm::join(words(withoutUnusedFunctions(Lexed)), " ");
}

TEST(Prune, KeepsWhatACandidateReaches) {
  EXPECT_EQ(pruned("extern \"C\" { int far(); int idle(int) noexcept; } "
                   "namespace n { using ::idle; using ::far; "
                   "template <class T, int = 1> T spare(T) { return idle(1); } "
                   "constexpr int near() { return far(); } } "
                   "void use() { clFinish(n::near()); }"),
            "extern \"C\" { int far(); } namespace n { using ::far; "
            "constexpr int near() { return far(); } } "
            "void use() { clFinish(n::near()); }");
}

TEST(Prune, KeepsWhatIsNotPlainlyOneFunction) {
  for (const char *Code :
       {"int a(), b();", "X::X() : a{1}, b(2) {}", "int a = b(1);",
        "struct S { int a; } make();", "X operator+(X, X);", "using A = B;",
        "using namespace n;", "template <bool = f(1)> struct S {};",
        "int *begin(X);", "void X::member() {}", "struct alignas(8) S {};",
        "struct S : decltype(f()) {};", "void f() try {} catch (...) {}",
        "typedef __typeof__(1) One;", "_Atomic(int) Shared;",
        "const decltype(1) One{};", "void (*Handler)(int);",
        "extern int (*Handler)(int);", "enum E : int { a = f(1) };"})
    EXPECT_EQ(pruned(Code), Code);
}

TEST(HostCommand, AValueIsNotASource) {
  EXPECT_EQ(host("-include a.c -o b.c -MF c.c -Xlinker d.c e.c f.o g.cu")
                .valuesOf(Role::Source),
            words("e.c"));
  EXPECT_EQ(host("-xc++ a.txt -x none b.txt c.C").valuesOf(Role::Source),
            words("a.txt c.C"));
}

TEST(HostCommand, KnowsWhenItLinks) {
  for (const char *Line : {"a.c", "a.o", "-lfoo", "-shared a.c b.h"})
    EXPECT_TRUE(host(Line).links()) << Line;
  for (const char *Line : {"-c a.c", "-S a.c", "-E a.c", "-v", "a.h",
                           "-x c++-header a.cpp", "-print-file-name=x a.o"})
    EXPECT_FALSE(host(Line).links()) << Line;
}

TEST(HostCommand, TheLastDebugLevelCounts) {
  for (const char *Line : {"-g", "-g0 -g3", "-ggdb", "-gdwarf-4", "-g -gz"})
    EXPECT_TRUE(host(Line).hasLineTables()) << Line;
  for (const char *Line : {"-O2", "-g -g0", "-gsplit-dwarf", "-g -ggdb0"})
    EXPECT_FALSE(host(Line).hasLineTables()) << Line;
}

TEST(HostCommand, AReplacedSourceLeavesTheOthersLanguage) {
  EXPECT_EQ(host("-x c a b -MD -MF d").withSources({{1, words("-x y a.i")}}),
            words("-x c -x y a.i -x c b -MD -MF d"));
}

TEST(HostCommand, AProcessorIsNotALanguage) {
  EXPECT_EQ(host("-xHost a.c -xCORE-AVX2 b.cpp -xassembler c.c")
                .valuesOf(Role::Source),
            words("a.c b.cpp"));
}

TEST(HostCommand, OurCommandsKeepDefinitionsAndLeaveDepfiles) {
  EXPECT_EQ(host("-Wp,-DA,-MD,a.d,-MP,-DB -Wp,-MMD,b.d -Xpreprocessor -MT "
                 "-Xpreprocessor t -Xpreprocessor -DC a.c")
                .optionsForSource(false),
            words("-Wp,-DA,-DB -Xpreprocessor -DC"));
}

TEST(AddedFlags, LeaveTailCallsToAUserWhoHasChosen) {
  EXPECT_EQ(wholeFrameFlags(host("-O2 a.c")),
            words("-fno-optimize-sibling-calls"));
  EXPECT_EQ(wholeFrameFlags(host("-foptimize-sibling-calls a.c")), Command());
}

// The runtime's thread and exit handlers would outlive the library's code.
TEST(AddedFlags, KeepALibraryWithAStaticRuntimeLoaded) {
  const auto StaysLoaded = [](llvm::StringRef Line) {
    return llvm::is_contained(withRuntime({}, host(Line), true, ""),
                              "-Wl,-z,nodelete");
  };
  EXPECT_TRUE(StaysLoaded("-shared a.o"));
  EXPECT_FALSE(StaysLoaded("a.o"));
}

TEST(Compiler, LaunchersEndAtTheWrapper) {
  Command Words = words("--launcher A=1 swap cc gpuinstr-cc --launcher ccache "
                        "/p/gpuinstr-cc --strict cc -o gpuinstr-cc");
  EXPECT_EQ(takeLauncher(Words), words("env A=1 swap cc ccache"));
  EXPECT_EQ(Words, words("--strict cc -o gpuinstr-cc"));
}

TEST(Architectures, EverySpellingIsReplaced) {
  EXPECT_EQ(withOldest75("-arch=sm_35"), "-arch=sm_75");
  EXPECT_EQ(withOldest75("--gpu-architecture compute_50"),
            "--gpu-architecture compute_75");
  EXPECT_EQ(withOldest75("-arch=compute_35 -code=sm_35,sm_37,sm_80"),
            "-arch=compute_75 -code=sm_75,sm_80,compute_75");
  EXPECT_EQ(withOldest75("-gencode arch=compute_70,code=sm_70"),
            "-gencode arch=compute_75,code=[sm_75,compute_75]");
  EXPECT_EQ(
      withOldest75(
          "--generate-code=code=\\\"sm_60,compute_60\\\",arch=compute_60"),
      "--generate-code=arch=compute_75,code=[sm_75,compute_75]");
}

TEST(Architectures, OthersAreLeftAlone) {
  for (const char *Line :
       {"-arch=sm_75", "-arch=sm_90a", "-arch=native", "-arch=sm_36",
        "-Xptxas -arch=sm_35", "-gencode=arch=compute_80,code=sm_86"})
    EXPECT_EQ(withOldest75(Line), Line);
  EXPECT_EQ(oldestArchitecture("compute_100\ncompute_75\n"), 75U);
}

TEST(ApiTable, NamesAreUniqueAndFound) {
  llvm::StringSet<> Names;
  for (const Api &Row : allApis()) {
    EXPECT_TRUE(Names.insert(Row.Name).second) << Row.Name.str();
    EXPECT_EQ(findApi((Row.Name + "_v2_ptsz").str()), &Row);
  }
  EXPECT_EQ(findApi("cudaMemcpyKind"), nullptr);
}

TEST(ApiTable, ParametersCountFromEitherEnd) {
  const Api &Row = *findApi("cudaMemPrefetchAsync");
  EXPECT_NE(Row.code(Api::Phase::Before, 4).find("stream = (gpuinstr_u64)(a3)"),
            std::string::npos);
  EXPECT_NE(Row.code(Api::Phase::Before, 5).find("stream = (gpuinstr_u64)(a4)"),
            std::string::npos);
  EXPECT_EQ(findApi("cudaMemcpy")->parametersNeeded(), 4U);
}

TEST(Lex, FollowsMarkersAndSkipsLiterals) {
  const Unit Lexed = lexUnit("# 5 \"a\\\\b\\351.c\" 3\n\"clFinish\"\nclFinish\n"
                             "# 20\n#pragma clFinish\nclFlush(",
                             "x.i", {});
  ASSERT_EQ(Lexed.Candidates.size(), 2U);
  EXPECT_EQ(Lexed.Candidates[0].Where.File->Path, "a\\b\351.c");
  EXPECT_EQ(Lexed.Candidates[0].Where.Line, 6U);
  EXPECT_EQ(Lexed.Candidates[1].Where.Line, 21U);
  EXPECT_TRUE(Lexed.Candidates[1].Where.InSystemHeader);
}

TEST(Edits, KeepTheirOrderAndNeverOverlap) {
  EXPECT_EQ(llvm::cantFail(applyEdits(
                "abc", {{1, 2, "B"}, {1, 1, "1"}, {1, 1, "2"}, {3, 3, "!"}})),
            "a12Bc!");
  EXPECT_TRUE(llvm::errorToBool(
      applyEdits("abc", {{0, 2, ""}, {1, 3, ""}}).takeError()));
  EXPECT_EQ(quoted(llvm::StringRef("a\0b\0001\"?", 7)),
            R"("a\0b\0001\042\077")");
}

} // namespace
} // namespace gpuinstr
