#include "rewriter/Prelude.h"

#include "rewriter/LineMap.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {
namespace {

constexpr llvm::StringLiteral ProbeHeader =
#include "probe.h.inc"
    ;
constexpr llvm::StringLiteral LoaderHeader =
#include "gpuinstr_loader.h.inc"
    ;

/// An end comes before its beginning, for a thread that meets the table half
/// filled.
constexpr const char *Exports[] = {
    "probe_end",   "probe_begin",  "launch_close",
    "launch_open", "message_end",  "message_begin",
    "name_kernel", "opencl_query", "opencl_owns"};

std::string pastedPart(llvm::StringRef Header) {
  return Header.split("/* PASTE FROM HERE */")
      .second.split("/* PASTE TO HERE */")
      .first.str();
}

/// The unit may have a copy of its own, through gpuinstr.h.
std::string renamedLoader() {
  std::string Code = pastedPart(LoaderHeader);
  for (size_t At = 0;
       (At = Code.find("gpuinstr_loader_", At)) != std::string::npos; At += 3)
    Code.insert(At, "__");
  return Code;
}

std::string tableFor(llvm::StringRef Runtime, llvm::StringRef Wrappers) {
  std::string Declarations;
  std::string Fields;
  std::string Filling;
  const auto Add = [&](const std::string &Name, const std::string &Into) {
    const std::string Export = "gpuinstr_" + Name;
    llvm::raw_string_ostream(Declarations)
        << "extern __typeof__(" << Export << ") " << Export
        << " __attribute__((__weak__));\n";
    llvm::raw_string_ostream(Fields)
        << " __typeof__(" << Export << ") *" << Name << ";";
    llvm::raw_string_ostream(Filling)
        << "  " << Into << " = &" << Export << " ? &" << Export
        << " : (__typeof__(" << Export << ") *)__gpuinstr_loader_find("
        << quoted(Runtime) << ", \"" << Export << "\");\n";
  };
  Add("probes_off", "off");
  for (const char *Name : Exports)
    if (Wrappers.contains(runtimeExport(Name)))
      Add(Name, runtimeExport(Name));
  return Declarations +
         "static int __gpuinstr_on_and_off[2] = {0, 1};\n"
         "static __attribute__((__used__)) struct {" +
         Fields + " } " + ExportTable.str() +
         " = {__gpuinstr_on_and_off};\n"
         "static __attribute__((__constructor__(101), __cold__, noinline)) " +
         Unobserved.str() + "void __gpuinstr_connect(void) {\n  int *off;\n" +
         Filling + "  " + runtimeExport("probes_off") +
         " = off ? off : __gpuinstr_on_and_off + 1;\n}\n";
}

} // namespace

std::string runtimeExport(llvm::StringRef Name) {
  return ExportTable.str() + "." + Name.str();
}

std::string hasExport(llvm::StringRef Name) {
  const std::string Export = runtimeExport(Name);
  return "(__builtin_expect(" + Export +
         " != 0, 1) || (__gpuinstr_connect(), " + Export + "))";
}

std::string prelude(bool IsCxx, llvm::StringRef Runtime,
                    llvm::StringRef Wrappers, llvm::StringRef UsersCode) {
  const std::string Flag = "gpuinstr_has_no_runtime";
  const std::string Code =
      pastedPart(ProbeHeader) + renamedLoader() +
      (UsersCode.contains(Flag) ? "" : "int " + Flag + ";\n") +
      tableFor(Runtime, Wrappers);
  return IsCxx ? "extern \"C\" {" + Code + "}\n" : Code;
}

} // namespace gpuinstr
