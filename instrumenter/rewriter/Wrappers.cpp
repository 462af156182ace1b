#include "rewriter/Wrappers.h"

#include "rewriter/Prelude.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

/// Static inline, so that an unused one needs no library.
std::string inlineLinkage() {
  return "static __inline__ __attribute__((__unused__)) " + Unobserved.str();
}
/// Only assembly calls such a wrapper, which the compiler does not see.
constexpr llvm::StringLiteral Separate = "static __attribute__((__used__)) ";
/// For a function whose frame record is to hold the address of its call. CUDA
/// 12 has a macro named __noinline__.
constexpr llvm::StringLiteral OwnFrame = "__attribute__((noinline)) ";

/// The parameter `s` is the site, as a pointer or in a double's bits.
constexpr llvm::StringLiteral TakeSite =
    "__builtin_memcpy(&p.site, &s, sizeof p.site);";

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
      << "  __builtin_memset((char *)&p + 128, 0, "
         "__builtin_offsetof(struct gpuinstr_probe, wait_list) - 128);\n"
      << "  p.size = sizeof p; p.frame = __builtin_frame_address(0);\n"
      << "  p.backend = GPUINSTR_BACKEND_" << Row.Backend
      << "; p.kind = GPUINSTR_KIND_" << Row.Kind << ";\n";
  if (IsCuda)
    Out << "  p.toolkit = " << toolkitLiteral(Function.Toolkit) << ";\n";
  if (IsCuda && Parsed.PerThreadStream)
    Out << "  p.flags = GPUINSTR_PER_THREAD_STREAM;\n";
  Out << "  " << Row.code(Api::Phase::Before, Count) << " " << Extra << "\n"
      << "  if (" << hasExport("probe_begin") << ") "
      << runtimeExport("probe_begin") << "(&p);\n"
      << "  " << Row.code(Api::Phase::Begun, Count) << "\n"
      << "  " << (Returns ? "r = " : "") << Call << ";\n";
  if (Function.Returns == Declaration::Result::Status)
    Out << "  p.status = (gpuinstr_i64)r;\n";
  if (Function.Returns == Declaration::Result::Pointer)
    Out << "  p.status = r ? 0 : -1;\n";
  Out << "  " << Row.code(Api::Phase::Status, Count) << "\n"
      << "  if (p.status == 0) { " << Row.code(Api::Phase::After, Count)
      << " }\n  if (p.status == 0 && p.end_to) *p.end_to = "
         "__atomic_load_n(p.end_from, 0);\n"
      << "  else if (" << runtimeExport("probe_end") << ") "
      << runtimeExport("probe_end") << "(&p);\n"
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
      << "  __builtin_memset((char *)&p + 64, 0, "
         "__builtin_offsetof(struct gpuinstr_message, own) - 64);\n"
      << "  p.size = sizeof p; p.frame = __builtin_frame_address(0); "
      << TakeSite << "\n"
      << (Row.Backend == "MPI" ? "  p.mpi = __gpuinstr_mpi();\n" : "") << "  "
      << Row.code(Api::Phase::Before, Count) << "\n"
      << "  if (" << hasExport("message_begin") << ") "
      << runtimeExport("message_begin") << "(&p);\n"
      << "  r = " << callOf(Spelling, Count) << ";\n"
      << "  p.status = (gpuinstr_i64)r;\n"
      << "  " << Row.code(Api::Phase::Status, Count) << "\n"
      << "  if (p.status == 0) { " << Row.code(Api::Phase::After, Count)
      << " }\n"
      << "  if (" << runtimeExport("message_end") << ") "
      << runtimeExport("message_end") << "(&p);\n  return r;\n}\n";
  return Body;
}

std::string bodyFor(llvm::StringRef Spelling, const Declaration &Function,
                    const Unit &Parsed) {
  return Function.Row->passesMessages()
             ? messageBody(Spelling, Function)
             : probedBody(Spelling, Function, Parsed, TakeSite);
}

std::string queryWrapper(llvm::StringRef Start, llvm::StringRef Spelling,
                         const Declaration &Function) {
  return Start.str() + Function.ResultType + " " + wrapperName(Spelling) + "(" +
         parameterList(Function, true) + ") {\n  return " +
         hasExport("opencl_query") + " ? " + runtimeExport("opencl_query") +
         "(" + Function.Row->code(Api::Phase::Corrected, 0) +
         ", (void (*)(void))" + Spelling.str() + ", a0, a1, a2, a3, a4) : " +
         callOf(Spelling, Function.Parameters.size()) + ";\n}\n";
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
  const std::string Start = Template.str() + inlineLinkage();
  // The attribute brings on the warning that the plain compile would give.
  return Start + OwnFrame.str() + Head(Name + "_probed", false) + Body + Start +
         (Function.Deprecated ? "__attribute__((__deprecated__)) " : "") +
         Head(Name, true) + "{\n  " +
         (Function.Returns == Declaration::Result::Nothing ? "" : "return ") +
         ProbesAreOff.str() + " ? " + callOf(Spelling, Count) + " : " +
         callOf(Name + "_probed", Count, "s") + ";\n}\n";
}

} // namespace

std::string wrapperName(llvm::StringRef Spelling) {
  return "__gpuinstr_" + Spelling.str();
}

std::string wrapperFor(llvm::StringRef Spelling, const Declaration &Function,
                       const Unit &Parsed) {
  if (Function.Row->isCorrectedQuery())
    return queryWrapper(inlineLinkage(), Spelling, Function);
  return wrapperPair("", wrapperName(Spelling), "const char *", Spelling,
                     Function, bodyFor(Spelling, Function, Parsed));
}

std::string separateWrapperFor(llvm::StringRef Spelling,
                               const Declaration &Function,
                               const Unit &Parsed) {
  const std::string Parameters = parameterList(Function, false);
  const std::string Prototype =
      "extern " + Function.ResultType + " " + Spelling.str() + "(" +
      (Parameters.empty() ? "void" : Parameters) + ");\n";
  if (Function.Row->isCorrectedQuery())
    return Prototype + queryWrapper(Separate, Spelling, Function);
  return Prototype + Separate.str() + Function.ResultType + " " +
         wrapperName(Spelling) + "(" + Parameters +
         (Parameters.empty() ? "" : ", ") + "double s) " +
         bodyFor(Spelling, Function, Parsed);
}

std::string separateLaunchWrapper(llvm::StringRef Spelling,
                                  llvm::StringRef Toolkit) {
  const std::string Parameters =
      "(struct __gpuinstr_dim3 a0, struct __gpuinstr_dim3 a1, gpuinstr_u64 a2, "
      "void *a3";
  return "struct __gpuinstr_dim3 { unsigned x, y, z; };\nextern unsigned " +
         Spelling.str() + Parameters + ");\n" + Separate.str() + "unsigned " +
         wrapperName(Spelling) + Parameters +
         ", double s) {\n  struct { const char *site; } p;\n  " +
         TakeSite.str() + "\n  if (" + hasExport("launch_open") + ") " +
         runtimeExport("launch_open") +
         "(p.site, __builtin_frame_address(0), " + toolkitLiteral(Toolkit) +
         ");\n  return " + callOf(Spelling, 4) + ";\n}\n";
}

std::string pointerWrapper(const std::string &Name, const Declaration &Function,
                           llvm::StringRef Site, const Unit &Parsed) {
  const std::string Real = Name + "_real";
  const std::string Parameters = "(" + parameterList(Function, false) + ")";
  std::string Code;
  llvm::raw_string_ostream Out(Code);
  Out << "static " << Function.ResultType << " (*" << Real << ")" << Parameters
      << ";\n";
  if (Function.Row->isCorrectedQuery())
    Out << queryWrapper(inlineLinkage(), Real, Function);
  else
    Out << inlineLinkage() << Function.ResultType << " " << wrapperName(Real)
        << Parameters << " "
        << probedBody(Real, Function, Parsed, "p.site = " + quoted(Site) + ";");
  // Only one function is ever the library's, so threads store the same value.
  Out << inlineLinkage() << "__attribute__((__no_sanitize_thread__)) void (*"
      << Name
      << "(void (*f)(void)))(void) {\n  static void (*other)(void);\n  if ("
      << ProbesAreOff
      << " || f == other) return f;\n  if (f != (void (*)(void))" << Real
      << ") {\n    if (!" << hasExport("opencl_owns") << " || !"
      << runtimeExport("opencl_owns") << "(f, " << quoted(Function.Row->Name)
      << ")) return other = f;\n    " << Real << " = (__typeof__(" << Real
      << "))f;\n  }\n  return (void (*)(void))" << wrapperName(Real)
      << ";\n}\n";
  return Code;
}

std::string launchOpening(llvm::StringRef Site, bool Suspends) {
  const std::string Class = "::__gpuinstr_launch";
  // GCC cannot keep the temporary across a coroutine's suspension.
  return Suspends ? Class + "::openInCoroutine(" + quoted(Site) + ")"
                  : Class + "(" + ProbesAreOff.str() + " ? 0 : " + Class +
                        "::open(" + quoted(Site) + "))";
}

std::string launchBracket(llvm::StringRef Toolkit) {
  const auto Open = [&](const char *Frame) {
    return hasExport("launch_open") + " ? " + runtimeExport("launch_open") +
           "(s, " + Frame + ", " + toolkitLiteral(Toolkit) + ") : 0";
  };
  // The temporary lives to the end of the full expression, past the stub's
  // call. Its destructor must not make a C linker want the C++ library.
  // A coroutine may resume on another stack, so its callers are not kept.
  std::string Code;
  llvm::raw_string_ostream(Code)
      << "__asm__(\".weak __gxx_personality_v0\");\nnamespace {\n"
      << "struct __gpuinstr_launch {\n  const gpuinstr_u64 *opened;\n  "
      << Unobserved << OwnFrame
      << "static const gpuinstr_u64 *open(const char *s) {\n"
      << "    const gpuinstr_u64 *o = "
      << Open("__builtin_frame_address(0)")
      // A tail call would give up the frame that the runtime is to read.
      << ";\n    __asm__ __volatile__(\"\");\n    return o;\n  }\n  "
      << Unobserved << OwnFrame
      << "static void openInCoroutine(const char *s) {\n"
      << "    void *alone[2] = {0, __builtin_return_address(0)};\n    (void)("
      << Open("alone") << ");\n  }\n  " << Unobserved
      << "explicit __gpuinstr_launch(const gpuinstr_u64 *o) : opened(o) {}\n  "
      << Unobserved << "static int peek() { return cudaPeekAtLastError(); }\n  "
      << Unobserved << "~__gpuinstr_launch() { if (opened && *opened) "
      << runtimeExport("launch_close") << "(opened, peek); }\n};\n}\n";
  return Code;
}

std::string stubWrapper(llvm::StringRef Spelling, const Unit &Parsed) {
  Declaration Launch = *Parsed.launchDeclaration();
  Launch.Parameters.front().Declarator = "Kernel a0";
  const std::string Name = wrapperName("stub_" + Spelling.str());
  // CUDA 13's stubs pass a handle, which is null when there is no GPU. So the
  // kernel is taken from __f, where the stub has just stored its host function.
  return wrapperPair("template <class Kernel> ", Name, "const volatile void *",
                     Spelling, Launch,
                     probedBody(Spelling, Launch, Parsed,
                                "p.object = (gpuinstr_u64)s;")) +
         "#ifndef " + Spelling.str() + "\n#define " + Spelling.str() +
         "(a0, a1, a2, a3, a4, a5) " + callOf(Name, 6, "__f") + "\n#endif\n";
}

std::string registrationWrapper() {
  const std::string Spelling = "__cudaRegisterFunction";
  const std::string Parameters =
      "(void **a0, const char *a1, char *a2, const char *a3, int a4, "
      "uint3 *a5, uint3 *a6, dim3 *a7, dim3 *a8, int *a9)";
  // The macro renames the stubs' own declaration too, which must agree.
  return "extern \"C\" {\nvoid " + Spelling + Parameters + ";\n" +
         inlineLinkage() + "void " + wrapperName(Spelling) + Parameters +
         " {\n  if (" + hasExport("name_kernel") + ") " +
         runtimeExport("name_kernel") + "(a1, a3);\n  " + callOf(Spelling, 10) +
         ";\n}\n}\n#define " + Spelling + " " + wrapperName(Spelling) + "\n";
}

} // namespace gpuinstr
