#include "opencl/DeviceMacros.h"

#include "contract/OpenCLTwins.h"

#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace gpuinstr::opencl {
namespace {

constexpr const char *Version = "__OPENCL_C_VERSION__";
constexpr const char *OfNvidia = "__NV_CL_C_VERSION";
constexpr const char *OfAmd = "__AMDGCN__";
/// The features that change what is valid, or what an expression's type is.
constexpr std::array Features = {"cl_khr_fp16",
                                 "cl_khr_fp64",
                                 "cl_khr_3d_image_writes",
                                 "__opencl_c_fp64",
                                 "__opencl_c_3d_image_writes",
                                 "__opencl_c_images",
                                 "__opencl_c_read_write_images",
                                 "__opencl_c_generic_address_space",
                                 "__opencl_c_program_scope_global_variables",
                                 "__opencl_c_pipes",
                                 "__opencl_c_device_enqueue",
                                 "__opencl_c_subgroups",
                                 "__opencl_c_atomic_order_acq_rel",
                                 "__opencl_c_atomic_order_seq_cst"};
/// These only make built-in functions known.
constexpr std::array Libraries = {"__opencl_c_atomic_scope_device",
                                  "__opencl_c_atomic_scope_all_devices",
                                  "__opencl_c_work_group_collective_functions"};

/// These look like macros, but ask the compiler about a name. Here, a use such
/// as
/// __has_builtin(x) is turned into a macro __has_builtin_x.
constexpr std::array Queries = {"__has_builtin", "__has_attribute",
                                "__has_extension", "__has_feature"};

bool isQuery(llvm::StringRef Name) { return llvm::is_contained(Queries, Name); }

/// The identifiers of each directive, starting with its own name.
std::vector<std::vector<std::string>> directivesIn(const std::string &Text) {
  clang::LangOptions Dialect;
  Dialect.LineComment = true;
  clang::Lexer Raw({}, Dialect, Text.data(), Text.data(),
                   Text.data() + Text.size());
  std::vector<std::vector<std::string>> Directives;
  bool IsInDirective = false;
  clang::Token Next;
  clang::Token Previous{};
  for (Raw.LexFromRawLexer(Next); Next.isNot(clang::tok::eof);
       Previous = Next, Raw.LexFromRawLexer(Next))
    if (Next.isAtStartOfLine()) {
      IsInDirective = Next.is(clang::tok::hash);
      if (IsInDirective)
        Directives.emplace_back();
    } else if (IsInDirective && Next.is(clang::tok::raw_identifier) &&
               !Next.needsCleaning()) {
      std::vector<std::string> &Words = Directives.back();
      const std::string Word = Next.getRawIdentifier().str();
      Words.push_back(Previous.is(clang::tok::l_paren) && !Words.empty() &&
                              isQuery(Words.back())
                          ? Words.back() + "_" + Word
                          : Word);
    }
  return Directives;
}

} // namespace

bool isUnanswerable(llvm::StringRef Name) {
  return (Name.starts_with("__has_") || Name.starts_with("__is_")) &&
         llvm::none_of(Queries, [&](const std::string &Own) {
           return Name == Own || Name.starts_with(Own + "_");
         });
}

Names namesForParsing() {
  Names All = {Version, OfNvidia, OfAmd};
  All.insert(Features.begin(), Features.end());
  All.insert(Libraries.begin(), Libraries.end());
  return All;
}

Names namesInConditions(const std::vector<llvm::StringRef> &Texts) {
  std::vector<std::string> Ahead;
  std::map<std::string, std::vector<std::string>> Bodies;
  for (const llvm::StringRef Text : Texts)
    for (const std::vector<std::string> &Words : directivesIn(Text.str())) {
      if (Words.size() < 2)
        continue;
      if (const llvm::StringRef Directive = Words[0];
          Directive.starts_with("if") || Directive.starts_with("elif"))
        llvm::append_range(Ahead, llvm::drop_begin(Words));
      else if (Directive == "define")
        llvm::append_range(Bodies[Words[1]], llvm::drop_begin(Words, 2));
    }
  Names Found;
  while (!Ahead.empty()) {
    const std::string Name = std::move(Ahead.back());
    Ahead.pop_back();
    if (Found.insert(Name).second)
      llvm::append_range(Ahead, Bodies[Name]);
  }
  // Every preprocessor has these, and they are not macros like the others.
  for (const char *Own : {"defined", "__has_include", "_Pragma", "__VA_ARGS__",
                          "__LINE__", "__FILE__", "__COUNTER__"})
    Found.erase(Own);
  return Found;
}

// The parentheses keep a value with commas in one argument.
std::string questionAbout(const Names &Asked) {
  std::string Text = "#define gpuinstr_quoted(text) #text\n"
                     "#define gpuinstr_value(name) gpuinstr_quoted(name)\n"
                     "__constant char gpuinstr_text[] = \"\\n\"\n";
  for (const llvm::StringRef Name : Asked) {
    if (isUnanswerable(Name))
      continue;
    const auto *Query = llvm::find_if(
        Queries, [&](llvm::StringRef Own) { return Name.starts_with(Own); });
    if (Query == Queries.end())
      Text += llvm::formatv(
          "#ifdef {0}\n\"{0} \" gpuinstr_value(({0})) \"\\n\"\n#endif\n", Name);
    else if (Name == *Query)
      Text += llvm::formatv("#ifdef {0}\n\"{0} (1)\\n\"\n#endif\n", Name);
    else
      Text += llvm::formatv(
          "#ifdef {0}\n#if {0}({1})\n\"{2} (1)\\n\"\n#endif\n#endif\n", *Query,
          Name.substr(std::strlen(*Query) + 1), Name);
  }
  return Text + ";\n__kernel void " + QuestionKernel +
         "(__global char *out) {\n"
         "  for (int i = 0; i < sizeof gpuinstr_text && i < " +
         std::to_string(AnswerBytes) +
         "; ++i)\n    out[i] = gpuinstr_text[i];\n}\n";
}

DeviceMacros::DeviceMacros(llvm::StringRef Answer) {
  for (const llvm::StringRef Line : llvm::split(Answer, '\n'))
    if (const auto [Name, Value] = Line.split(' '); !Value.empty())
      Values.emplace(Name, Value);
}

// Only an integer can matter to a condition. Any other macro stands for itself,
// and is left for the device's compiler to expand.
std::string DeviceMacros::directives() const {
  const llvm::Regex NotInteger("[.\"]|[^[:alnum:]_][[:alpha:]_]");
  std::string Text;
  for (const char *Query : Queries)
    Text += llvm::formatv(Values.count(Query)
                              ? "#undef {0}\n#define {0}(name) {0}_##name\n"
                              : "#undef {0}\n",
                          Query);
  for (const auto &[Name, Value] : Values)
    if (!isQuery(Name))
      Text +=
          "#define " + Name + " " +
          (NotInteger.match(Value) ? Name : Value.substr(1, Value.size() - 2)) +
          "\n";
  return Text;
}

std::vector<std::string>
DeviceMacros::clangFlags(llvm::StringRef Extensions) const {
  const std::string Number =
      Values.count(Version) ? Values.at(Version) : "(120)";
  // The target matters only to inline assembly.
  std::vector<std::string> Flags = {llvm::formatv("-cl-std=CL{0}.{1}",
                                                  Number.substr(1, 1),
                                                  Number.substr(2, 1)),
                                    Values.count(OfNvidia) ? "--target=nvptx64"
                                    : Values.count(OfAmd)  ? "--target=amdgcn"
                                                           : "--target=spir64"};
  std::string Switches = "-cl-ext=+all";
  for (const char *Feature : Features)
    if (!Values.empty() && !Values.count(Feature))
      Switches += std::string(",-") + Feature;
  Flags.insert(Flags.end(), {"-Xclang", Switches});
  for (const char *Library : Libraries)
    if (Values.count(Library))
      Flags.push_back(std::string("-D") + Library);
  for (const llvm::StringRef Extension : llvm::split(Extensions, ' '))
    if (Extension.starts_with("cl_khr_"))
      Flags.push_back(("-D" + Extension).str());
  return Flags;
}

} // namespace gpuinstr::opencl
