#include "symbols/Symbols.h"

#include "contract/SiteText.h"
#include "recording/InputFile.h"
#include "symbols/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace json = llvm::json;

std::string buildOf(const Recording &Source, const record::Module &Module) {
  const std::string &BuildId = Source.Strings.get(Module.BuildId);
  // Files that were installed together may agree in both size and time.
  const std::string Script =
      Module.IsScript ? Source.Strings.get(Module.Path) + "+" : "";
  return !BuildId.empty() ? BuildId
                          : Script + std::to_string(Module.FileSize) + "@" +
                                std::to_string(Module.FileModifiedNs);
}

std::string keyOf(const Recording &Source, record::ReturnAddress Return) {
  return buildOf(Source, Source.Modules.get(Return.Module)) + "+" +
         llvm::utohexstr(Return.Address, true);
}

std::string utf8(const std::string &Bytes) {
  return json::isUTF8(Bytes) ? Bytes : json::fixUTF8(Bytes);
}

json::Array savedForm(const std::vector<Frame> &Frames) {
  json::Array List;
  for (const Frame &StackFrame : Frames) {
    json::Object Saved{{"source", utf8(StackFrame.Source)},
                       {"line", StackFrame.Line},
                       {"function", utf8(StackFrame.Function)}};
    if (StackFrame.IsSplitOff)
      Saved["split_off"] = true;
    List.push_back(std::move(Saved));
  }
  return List;
}

bool matches(const std::string &Path, llvm::StringRef BuildId,
             const record::Module &Module) {
  fs::file_status Status;
  if (fs::status(Path, Status) || !fs::is_regular_file(Status))
    return false;
  if (BuildId.empty())
    return Status.getSize() == Module.FileSize &&
           static_cast<uint64_t>(
               Status.getLastModificationTime().time_since_epoch().count()) ==
               Module.FileModifiedNs;
  const auto Object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createObjectFile(Path));
  return Object && llvm::toHex(llvm::object::getBuildID(Object->getBinary()),
                               true) == BuildId;
}

/// Guards LLVM's JSON parser, which recurses without a limit and could overflow
/// the stack. A valid frames.json nests only three deep.
bool nestsDeeply(llvm::StringRef Json) {
  constexpr int Deepest = 16;
  int Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Json.size() && Depth <= Deepest; ++I) {
    if (Json[I] == '\\')
      ++I;
    else if (Json[I] == '"')
      InString = !InString;
    else if (!InString)
      Depth += (Json[I] == '[' || Json[I] == '{') -
               (Json[I] == ']' || Json[I] == '}');
  }
  return Depth > Deepest;
}

/// Returns a binary's site::SourcesSection in hex, without duplicates. A header
/// has an entry for each translation unit that includes it.
std::string readSourceTable(const std::string &Path) {
  constexpr size_t EntrySize = 16;
  const auto Object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createObjectFile(Path));
  if (!Object)
    return "";
  std::set<llvm::StringRef> Entries;
  for (const llvm::object::SectionRef Section : Object->getBinary()->sections())
    if (llvm::expectedToOptional(Section.getName()) ==
        llvm::StringRef(site::SourcesSection))
      for (llvm::StringRef Rest =
               llvm::expectedToOptional(Section.getContents()).value_or("");
           Rest.size() >= EntrySize; Rest = Rest.drop_front(EntrySize))
        Entries.insert(Rest.take_front(EntrySize));
  return llvm::toHex(llvm::join(Entries, ""), true);
}

/// Returns what a Python file's site::SourcesSection would be, if it had one.
/// For a file that has changed since the run, the hash matches no contents.
std::string scriptSourceTable(const std::string &Path,
                              const record::Module &Module) {
  const auto Text =
      llvm::StringRef(Path).ends_with(".py") && fs::is_regular_file(Path)
          ? llvm::MemoryBuffer::getFile(Path)
          : std::make_error_code(std::errc::invalid_argument);
  if (!Text)
    return "";
  const std::array<uint64_t, 2> Entry = {
      llvm::xxh3_64bits(normalizedPath("", Path)),
      matches(Path, "", Module) ? llvm::xxh3_64bits((*Text)->getBuffer()) : 0};
  return llvm::toHex(
      llvm::StringRef(reinterpret_cast<const char *>(&Entry), sizeof Entry),
      true);
}

std::string known(const std::string &Text) {
  return Text == llvm::DILineInfo::BadString ? "" : Text;
}

std::vector<Frame> framesIn(const llvm::DIInliningInfo &Inlined) {
  std::vector<Frame> Frames;
  for (uint32_t I = 0; I < Inlined.getNumberOfFrames(); ++I) {
    const llvm::DILineInfo &Info = Inlined.getFrame(I);
    Frame Own{Info.Line ? normalizedPath("", known(Info.FileName)) : "",
              Info.Line,
              withoutSignature(demangled(known(Info.FunctionName))),
              {},
              llvm::StringRef(Info.FunctionName).contains(".part.")};
    // A part that was inlined again seems to be called from its function's
    // first line.
    if (I && Info.Line == Info.StartLine &&
        Frames.back().Function == Own.Function)
      Frames.back().IsSplitOff = true;
    Frames.push_back(std::move(Own));
  }
  return Frames;
}

} // namespace

std::string normalizedPath(llvm::StringRef Directory, llvm::StringRef File) {
  llvm::SmallString<256> Path(llvm::sys::path::is_absolute(File) ? ""
                                                                 : Directory);
  llvm::sys::path::append(Path, File);
  llvm::sys::path::remove_dots(Path, true);
  return File.empty() ? "" : Path.str().str();
}

Symbols::Symbols(const std::string &RunFolder,
                 const std::vector<Stored> &Merged)
    : CachePath(RunFolder.empty() ? "" : RunFolder + "/frames.json") {
  llvm::symbolize::LLVMSymbolizer::Options Options;
  Options.Demangle = false;
  // Do not search the system's folder of debug files. The C library's line
  // tables are slow to load, and hold none of the user's lines.
  Options.DebugFileDirectory = {RunFolder};
  Symbolizer = std::make_unique<llvm::symbolize::LLVMSymbolizer>(Options);
  if (Stored Own{CachePath, ""};
      fs::is_regular_file(CachePath) && !fs::file_size(CachePath, Own.Size))
    load(Own);
  for (const Stored &Region : Merged)
    load(Region);
}

Symbols::~Symbols() = default;

bool Symbols::isUnchanged(const Recording &Source, const record::Module &Module,
                          const std::string &Identity) {
  const std::string &Path = Source.Strings.get(Module.Path);
  const auto [Entry, IsNew] = Checked.try_emplace(Identity + Path);
  if (IsNew)
    Entry->second = matches(Path, Source.Strings.get(Module.BuildId), Module);
  if (!Entry->second)
    Changed.insert(Path);
  return Entry->second;
}

std::vector<Frame> Symbols::resolve(const Recording &Source,
                                    record::ReturnAddress Return) {
  const record::Module &Module = Source.Modules.get(Return.Module);
  const uint64_t Address = Return.Address;
  const std::string &Path = Source.Strings.get(Module.Path);
  if (Module.IsScript)
    return {{llvm::StringRef(Path).starts_with("<") ? Path
                                                    : normalizedPath("", Path),
             static_cast<unsigned>(Address & format::LastScriptLine),
             Source.Strings.get(Address >> format::ScriptLineBits),
             llvm::sys::path::filename(Path).str()}};
  const std::string Identity = buildOf(Source, Module);
  const std::string Key = keyOf(Source, Return);
  if (!Known.count(Key) && isUnchanged(Source, Module, Identity)) {
    HasNew = true;
    // The call is the instruction before the return address.
    Known[Key] =
        framesIn(llvm::expectedToOptional(
                     Symbolizer->symbolizeInlinedCode(
                         Path, {Address - 1,
                                llvm::object::SectionedAddress::UndefSection}))
                     .value_or(llvm::DIInliningInfo()));
  }
  const auto Found = Known.find(Key);
  std::vector<Frame> Frames = Found == Known.end() || Found->second.empty()
                                  ? std::vector<Frame>(1)
                                  : Found->second;
  for (Frame &StackFrame : Frames) {
    StackFrame.Module = llvm::sys::path::filename(Path);
    StackFrame.Function = nameInSymbol(StackFrame.Function);
  }
  return Frames;
}

const std::string &Symbols::sourceTable(const Recording &Source,
                                        const record::Module &Module) {
  const std::string Identity = buildOf(Source, Module);
  const auto [Entry, IsNew] = SourceTables.try_emplace(Identity + "+sources");
  const std::string &Path = Source.Strings.get(Module.Path);
  if (IsNew && Module.IsScript)
    Entry->second = scriptSourceTable(Path, Module);
  else if (IsNew && isUnchanged(Source, Module, Identity))
    Entry->second = readSourceTable(Path);
  HasNew |= IsNew && !Entry->second.empty();
  return Entry->second;
}

void Symbols::load(const Stored &Saved) {
  constexpr uint64_t LargestFile = 64 << 20;
  constexpr size_t MostInlined = 64;
  constexpr size_t LongestText = 16 << 10;
  InputFile File(Saved);
  const llvm::StringRef Text =
      File.read(0, Saved.Size > LargestFile ? 0 : Saved.Size);
  if (nestsDeeply(Text))
    return;
  const auto Root = llvm::expectedToOptional(json::parse(Text));
  const json::Object *All = Root ? Root->getAsObject() : nullptr;
  if (!All)
    return;
  for (const auto &[Key, List] : *All) {
    if (const auto Table = List.getAsString())
      SourceTables[Key.str()] = *Table;
    if (!List.getAsArray())
      continue;
    std::vector<Frame> &Frames = Known[Key.str()] = {};
    for (const json::Value &Entry : *List.getAsArray())
      if (const json::Object *Fields = Entry.getAsObject();
          Fields && Frames.size() < MostInlined)
        Frames.push_back(
            {Fields->getString("source")
                 .value_or("")
                 .take_front(LongestText)
                 .str(),
             static_cast<unsigned>(Fields->getInteger("line").value_or(0)),
             Fields->getString("function")
                 .value_or("")
                 .take_front(LongestText)
                 .str(),
             {},
             Fields->getBoolean("split_off").value_or(false)});
  }
}

void Symbols::addAllOf(const Recording &Source, json::Object &Into) {
  for (const auto &[Id, Path] : Source.Paths)
    for (const record::ReturnAddress Return : Path)
      if (const std::string Key = keyOf(Source, Return); !Into.get(utf8(Key))) {
        resolve(Source, Return);
        if (const auto Found = Known.find(Key); Found != Known.end())
          Into[utf8(Key)] = savedForm(Found->second);
      }
  for (const auto &[Id, Module] : Source.Modules)
    if (const std::string &Table = sourceTable(Source, Module); !Table.empty())
      Into.try_emplace(utf8(buildOf(Source, Module) + "+sources"), utf8(Table));
}

void Symbols::save() const {
  if (!HasNew)
    return;
  json::Object All;
  for (const auto &[Key, Frames] : Known)
    All[utf8(Key)] = savedForm(Frames);
  for (const auto &[Key, Table] : SourceTables)
    if (!Table.empty())
      All[utf8(Key)] = Table;
  llvm::consumeError(
      llvm::writeToOutput(CachePath, [&](llvm::raw_ostream &Out) {
        Out << json::Value(std::move(All)) << '\n';
        return llvm::Error::success();
      }));
}

} // namespace gpuinstr
