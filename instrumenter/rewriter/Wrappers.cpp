#include "rewriter/Wrappers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

constexpr llvm::StringLiteral ProbeHeader =
#include "ProbeHeader.inc"
    ;

/// Static inline, so that an unused one needs no library.
constexpr llvm::StringLiteral Linkage =
    "static __inline__ __attribute__((__unused__, "
    "__no_instrument_function__, __no_profile_instrument_function__)) ";
/// For a function whose frame record is to hold the address of its call.
constexpr llvm::StringLiteral OwnFrame = "__attribute__((__noinline__)) ";

std::string toolkitLiteral(llvm::StringRef Toolkit) {
  llvm::SmallString<256> Real;
  if (Toolkit.empty() || llvm::sys::fs::real_path(Toolkit, Real))
    return "0";
  return quoted(Real);
}

std::string parameterList(const Declaration &Function, bool WithDefaults) {
  std::vector<std::string> List;
  List.reserve(Function.Parameters.size());
  for (const Declaration::Parameter &Next : Function.Parameters)
    List.push_back(Next.Declarator + (WithDefaults && !Next.Default.empty()
                                          ? " = " + Next.Default
                                          : ""));
  return llvm::join(List, ", ");
}

std::string callOf(llvm::StringRef Spelling, size_t Parameters,
                   llvm::StringRef First = {}) {
  std::string Call = Spelling.str() + "(" + First.str();
  for (size_t I = 0; I < Parameters; ++I)
    Call += (I || !First.empty() ? ", a" : "a") + std::to_string(I);
  return Call + ")";
}

/// Extra is code for before the call, in addition to the row's.
std::string probedBody(llvm::StringRef Spelling, const Declaration &Function,
                       const Unit &Parsed, llvm::StringRef Extra) {
  const Api &Row = *Function.Row;
  const size_t Count = Function.Parameters.size();
  const std::string Call = callOf(Spelling, Count);
  const bool Returns = Function.Returns != Declaration::Result::Nothing;
  const bool IsCuda = Row.Backend == "CUDA";
  std::string Body;
  llvm::raw_string_ostream Out(Body);
  Out << "{\n  struct gpuinstr_probe p;\n"
      << "  __attribute__((__unused__)) gpuinstr_u64 i;\n"
      << "  __attribute__((__unused__)) int e = 0;\n";
  if (Returns)
    Out << "  " << Function.ResultType << " r;\n";
  // In pieces: GCC clears more with a string instruction that is slow to start.
  Out << "  __builtin_memset(&p, 0, 64); __builtin_memset((char *)&p + 64, 0, "
         "64);\n"
      << "  __builtin_memset((char *)&p + 128, 0, sizeof p - 128);\n"
      << "  p.size = sizeof p; p.frame = __builtin_frame_address(0);\n"
      << "  p.backend = GPUINSTR_BACKEND_" << Row.Backend
      << "; p.kind = GPUINSTR_KIND_" << Row.Kind << ";\n";
  if (IsCuda)
    Out << "  p.toolkit = " << toolkitLiteral(Function.Toolkit) << ";\n";
  if (IsCuda && Parsed.PerThreadStream)
    Out << "  p.flags = GPUINSTR_PER_THREAD_STREAM;\n";
  Out << "  " << Row.code(Api::Phase::Before, Count) << " " << Extra << "\n"
      << "  gpuinstr_probe_begin(&p);\n"
      << "  " << (Returns ? "r = " : "") << Call << ";\n";
  if (Function.Returns == Declaration::Result::Status)
    Out << "  p.status = (gpuinstr_i64)r;\n";
  if (Function.Returns == Declaration::Result::Pointer)
    Out << "  p.status = r ? 0 : -1;\n";
  Out << "  " << Row.code(Api::Phase::Status, Count) << "\n"
      << "  if (p.status == 0) { " << Row.code(Api::Phase::After, Count)
      << " }\n  if (p.status == 0 && p.end_to) *p.end_to = "
         "__atomic_load_n(p.end_from, 0);\n"
      << "  else gpuinstr_probe_end(&p);\n"
      << (Returns ? "  return r;\n" : "") << "}\n";
  return Body;
}

std::string messageBody(llvm::StringRef Spelling, const Declaration &Function) {
  const Api &Row = *Function.Row;
  const size_t Count = Function.Parameters.size();
  std::string Body;
  llvm::raw_string_ostream(Body)
      << "{\n  struct gpuinstr_message p;\n"
      << "  __attribute__((__unused__)) gpuinstr_u64 i;\n"
      << "  " << Function.ResultType << " r;\n"
      << "  __builtin_memset(&p, 0, 64);\n"
      << "  __builtin_memset((char *)&p + 64, 0, sizeof p - sizeof p.own - "
         "64);\n"
      << "  p.size = sizeof p; p.frame = __builtin_frame_address(0); p.site = "
         "s;\n"
      << (Row.Backend == "MPI" ? "  p.mpi = __gpuinstr_mpi();\n" : "") << "  "
      << Row.code(Api::Phase::Before, Count) << "\n"
      << "  gpuinstr_message_begin(&p);\n"
      << "  r = " << callOf(Spelling, Count) << ";\n"
      << "  p.status = (gpuinstr_i64)r;\n"
      << "  " << Row.code(Api::Phase::Status, Count) << "\n"
      << "  if (p.status == 0) { " << Row.code(Api::Phase::After, Count)
      << " }\n"
      << "  gpuinstr_message_end(&p);\n  return r;\n}\n";
  return Body;
}

/// Two functions. The one called Name is small enough to be inlined, so that a
/// probe costs one test when it is off; the other holds the probe. Both take
/// `s`, of the type First, ahead of the function's parameters.
std::string wrapperPair(llvm::StringRef Template, const std::string &Name,
                        llvm::StringRef First, llvm::StringRef Spelling,
                        const Declaration &Function, const std::string &Body) {
  const size_t Count = Function.Parameters.size();
  const auto Head = [&](const std::string &Called, bool WithDefaults) {
    return Function.ResultType + " " + Called + "(" + First.str() + "s" +
           (Count ? ", " : "") + parameterList(Function, WithDefaults) + ") ";
  };
  const std::string Start = Template.str() + Linkage.str();
  // The attribute brings on the warning that the plain compile would give.
  return Start + OwnFrame.str() + Head(Name + "_probed", false) + Body + Start +
         (Function.Deprecated ? "__attribute__((__deprecated__)) " : "") +
         Head(Name, true) + "{\n  " +
         (Function.Returns == Declaration::Result::Nothing ? "" : "return ") +
         "gpuinstr_probes_off ? " + callOf(Spelling, Count) + " : " +
         callOf(Name + "_probed", Count, "s") + ";\n}\n";
}

} // namespace

std::string wrapperName(llvm::StringRef Spelling) {
  return "__gpuinstr_" + Spelling.str();
}

std::string prelude(const Language &Dialect) {
  const llvm::StringRef Pasted = ProbeHeader.split("/* PASTE FROM HERE */")
                                     .second.split("/* PASTE TO HERE */")
                                     .first;
  // Clang defines these again for preprocessed text, where they are plain
  // names.
  return "#undef linux\n#undef unix\n" +
         (Dialect.IsCxx ? "extern \"C\" {" + Pasted.str() + "}\n"
                        : Pasted.str());
}

std::string wrapperFor(llvm::StringRef Spelling, const Declaration &Function,
                       const Unit &Parsed) {
  const Api &Row = *Function.Row;
  if (Row.isCorrectedQuery())
    return Linkage.str() + Function.ResultType + " " + wrapperName(Spelling) +
           "(" + parameterList(Function, true) +
           ") {\n  return gpuinstr_opencl_query(" +
           Row.code(Api::Phase::Corrected, 0) + ", (void (*)(void))" +
           Spelling.str() + ", a0, a1, a2, a3, a4);\n}\n";
  return wrapperPair("", wrapperName(Spelling), "const char *", Spelling,
                     Function,
                     Row.passesMessages() ? messageBody(Spelling, Function)
                                          : probedBody(Spelling, Function,
                                                       Parsed, "p.site = s;"));
}

std::string launchBracket(llvm::StringRef Toolkit) {
  // The temporary lives to the end of the full expression, past the stub's
  // call.
  // Its destructor must not make a C linker want the C++ library.
  return R"(__asm__(".weak __gxx_personality_v0");
struct __attribute__((__visibility__("hidden"))) __gpuinstr_launch {
  const gpuinstr_u64 *opened;
  __attribute__((__noinline__)) static const gpuinstr_u64 *open(const char *s) {
    return gpuinstr_launch_open(s, __builtin_frame_address(0), )" +
         toolkitLiteral(Toolkit) + R"();
  }
  __attribute__((__always_inline__)) explicit __gpuinstr_launch(const char *s)
      : opened(gpuinstr_probes_off ? 0 : open(s)) {}
  static int peek() { return cudaPeekAtLastError(); }
  ~__gpuinstr_launch() { if (opened && *opened) gpuinstr_launch_close(opened, peek); }
};
)";
}

std::string stubWrapper(llvm::StringRef Spelling, const Unit &Parsed) {
  Declaration Launch = *Parsed.launchDeclaration();
  Launch.Parameters.front().Declarator = "Kernel a0";
  // CUDA 13's stubs pass a handle, which is null when there is no GPU.
  return wrapperPair(
      "template <class Kernel> ", wrapperName("stub"), "const volatile void *",
      Spelling, Launch,
      probedBody(Spelling, Launch, Parsed, "p.object = (gpuinstr_u64)s;"));
}

std::string registrationWrapper(llvm::StringRef Spelling) {
  return "static __inline__ void " + wrapperName(Spelling) +
         "(void **a0, const char *a1, char *a2, const char *a3, int a4, "
         "uint3 *a5, uint3 *a6, dim3 *a7, dim3 *a8, int *a9) {\n"
         "  gpuinstr_name_kernel(a1, a3);\n  " +
         callOf(Spelling, 10) + ";\n}\n";
}

} // namespace gpuinstr
