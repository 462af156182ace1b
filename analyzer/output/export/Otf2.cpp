// OTF2, for Vampir and the other tools of Score-P's family.
#include "output/SliceFacts.h"
#include "output/export/Exports.h"
#include "output/export/Otf2Collectives.h"
#include "symbols/Names.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <otf2/otf2.h>

namespace gpuinstr {
namespace {

enum Attribute : uint8_t { Bytes, Status, Link };

/// By default OTF2 buffers 128 MiB of events for each location. Refusing to
/// allocate a second chunk makes it flush the first chunk to disk.
void *allocateChunk(void *, OTF2_FileType, OTF2_LocationRef, void **Chunk,
                    uint64_t Size) {
  return *Chunk ? nullptr : *Chunk = std::malloc(Size);
}
void freeChunk(void *, OTF2_FileType, OTF2_LocationRef, void **Chunk, bool) {
  std::free(std::exchange(*Chunk, nullptr));
}
OTF2_FlushType alwaysFlush(void *, OTF2_FileType, OTF2_LocationRef, void *,
                           bool) {
  return OTF2_FLUSH;
}

/// OTF2 reports every error to this callback, so the results of individual
/// calls need not be checked.
OTF2_ErrorCode keepFirstFailure(void *First, const char *, uint64_t,
                                const char *, OTF2_ErrorCode Code, const char *,
                                va_list) {
  if (auto &Text = *static_cast<std::string *>(First);
      Text.empty() && Code > OTF2_SUCCESS)
    Text = OTF2_Error_GetDescription(Code);
  return Code;
}

OTF2_RegionRole roleOf(const Slice &Interval) {
  if (Interval.isWork())
    return Interval.Of->Kind == GPUINSTR_KIND_KERNEL
               ? OTF2_REGION_ROLE_FUNCTION
               : OTF2_REGION_ROLE_DATA_TRANSFER;
  return Interval.Of->Kind == GPUINSTR_KIND_RANGE ? OTF2_REGION_ROLE_CODE
                                                  : OTF2_REGION_ROLE_WRAPPER;
}

OTF2_Paradigm paradigmOf(const Subject &Of) {
  switch (Of.Means.Family) {
  case ApiFamily::Annotation:
    return OTF2_PARADIGM_USER;
  case ApiFamily::Mpi:
    return OTF2_PARADIGM_MPI;
  case ApiFamily::OpenAcc:
    return OTF2_PARADIGM_OPENACC;
  case ApiFamily::OpenCL:
    return OTF2_PARADIGM_OPENCL;
  case ApiFamily::Cuda:
  case ApiFamily::Nccl:
    return OTF2_PARADIGM_CUDA;
  default:
    return OTF2_PARADIGM_MEASUREMENT_SYSTEM;
  }
}

/// Definitions are written as they are first needed.
class Otf2Writer final : public TrackVisitor {
public:
  Otf2Writer(const Trace &Events, OTF2_Archive *Archive,
             const std::string &Failure)
      : Run(Events.profile()), StartUnixNs(Events.startUnixNs()), Words(Run),
        Archive(Archive), Failure(Failure),
        Definitions(OTF2_Archive_GetGlobalDefWriter(Archive)),
        Collectives(Run) {
    OTF2_GlobalDefWriter_WriteAttribute(Definitions, Bytes, text("bytes"),
                                        text("moved or allocated"),
                                        OTF2_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteAttribute(Definitions, Status, text("status"),
                                        text("the error that a call returned"),
                                        OTF2_TYPE_INT64);
    OTF2_GlobalDefWriter_WriteAttribute(
        Definitions, Link, text("link"),
        text("the same for a call and its work"), OTF2_TYPE_UINT64);
    const OTF2_MetricMemberRef Member = 0;
    OTF2_GlobalDefWriter_WriteMetricMember(
        Definitions, Member, text("device memory"),
        text("allocated and not yet freed"), OTF2_METRIC_TYPE_OTHER,
        OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0,
        text("B"));
    OTF2_GlobalDefWriter_WriteMetricClass(Definitions, 0, 1, &Member,
                                          OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_UNKNOWN);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(Definitions, 0, text("all"),
                                             text("machine"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (const Process &Proc : Run.Processes)
      addGroup(Words.process(Proc), Proc, OTF2_UNDEFINED_LOCATION_GROUP);
    Events.forEachMessage([&](const Message &Passed) {
      for (const MessageEnd *End : {&Passed.Send, &Passed.Receive})
        Members.try_emplace(End->ProcessIndex);
    });
    for (const auto &[Index, Proc] : llvm::enumerate(Run.Processes))
      if (Otf2Collectives::takesPart(Proc))
        Members.try_emplace(Index);
    for (const auto &[Number, Entry] : llvm::enumerate(Members))
      Entry.second.Rank = Number;
  }
  Otf2Writer(const Otf2Writer &) = delete;
  ~Otf2Writer() override { OTF2_AttributeList_Delete(Attributes); }

  void addTrack(const Track &New) override {
    // Close the previous process's locations, because each open location holds
    // a file and a buffer.
    if (!Open.empty() && Open.front().Of.ProcessIndex != New.ProcessIndex)
      closeLocations();
    if (const auto Own = Members.find(New.ProcessIndex);
        Own != Members.end() && New.Is == Track::Role::Thread)
      Own->second.Location = std::min<uint64_t>(Own->second.Location, New.Id);
    Open.push_back({New, Failure.empty()
                             ? OTF2_Archive_GetEvtWriter(Archive, New.Id)
                             : nullptr});
  }

  void begin(const Slice &Interval) override {
    if (!Failure.empty())
      return;
    if (Interval.Bytes)
      OTF2_AttributeList_AddUint64(Attributes, Bytes, Interval.Bytes);
    if (Interval.Status)
      OTF2_AttributeList_AddInt64(Attributes, Status, Interval.Status);
    if (Interval.Link)
      OTF2_AttributeList_AddUint64(Attributes, Link, Interval.Link);
    OTF2_EvtWriter_Enter(writerOf(*Interval.On), Attributes, Interval.StartNs,
                         regionOf(Interval));
    addMessages(Interval, true);
    Collectives.begin(Interval, writerOf(*Interval.On));
  }

  void end(const Slice &Done) override {
    LastNs = std::max(LastNs, Done.EndNs);
    if (!Failure.empty())
      return;
    Collectives.end(Done, writerOf(*Done.On));
    addMessages(Done, false);
    OTF2_EvtWriter_Leave(writerOf(*Done.On), nullptr, Done.EndNs,
                         regionOf(Done));
  }

  void setMemory(const Track &Pool, uint64_t AtNs, uint64_t InUse) override {
    LastNs = std::max(LastNs, AtNs);
    const OTF2_Type Type = OTF2_TYPE_UINT64;
    OTF2_MetricValue Value;
    Value.unsigned_int = InUse;
    if (Failure.empty())
      OTF2_EvtWriter_Metric(writerOf(Pool), nullptr, AtNs, 0, 1, &Type, &Value);
  }

  void finish() {
    // An archive without a location is not valid.
    if (Open.empty())
      addTrack({0, 0, Track::Role::Thread, 0, 0, "main thread", nullptr});
    closeLocations();
    if (!Members.empty())
      defineWorld();
    OTF2_GlobalDefWriter_WriteClockProperties(Definitions, 1'000'000'000, 0,
                                              std::max(LastNs, Run.WallNs) + 1,
                                              StartUnixNs);
  }

private:
  struct OpenLocation {
    Track Of;
    OTF2_EvtWriter *Events;
  };

  /// A process that passes messages or joins collectives. The export puts all
  /// such processes, and all messages, in one communicator.
  struct Member {
    uint32_t Rank = 0;
    uint64_t Location = OTF2_UNDEFINED_LOCATION;
  };

  void addMessages(const Slice &Call, bool Sent) {
    for (const MessageEndpoint &Endpoint : Call.Messages)
      if (Endpoint.IsSend == Sent)
        (Sent ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            writerOf(*Call.On), nullptr, Sent ? Call.StartNs : Call.EndNs,
            Members[Endpoint.other().ProcessIndex].Rank, 0, Endpoint.Whole.Tag,
            Endpoint.Whole.Bytes);
  }

  void defineWorld() {
    std::vector<uint64_t> Locations;
    std::vector<uint64_t> Ranks;
    for (const auto &[Index, Peer] : Members) {
      Locations.push_back(Peer.Location);
      Ranks.push_back(Peer.Rank);
    }
    const OTF2_StringRef Name = text("MPI_COMM_WORLD");
    OTF2_GlobalDefWriter_WriteGroup(
        Definitions, 0, Name, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
        OTF2_GROUP_FLAG_NONE, Locations.size(), Locations.data());
    OTF2_GlobalDefWriter_WriteGroup(
        Definitions, 1, Name, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
        OTF2_GROUP_FLAG_NONE, Ranks.size(), Ranks.data());
    OTF2_GlobalDefWriter_WriteComm(Definitions, 0, Name, 1, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    for (const auto &[Index, Processes] :
         llvm::enumerate(Collectives.communicators())) {
      Ranks.clear();
      for (const size_t Process : Processes)
        Ranks.push_back(Members[Process].Rank);
      const OTF2_CommRef Id = Index + 1;
      const OTF2_StringRef Numbered =
          text("communicator " + std::to_string(Id));
      OTF2_GlobalDefWriter_WriteGroup(
          Definitions, Id + 1, Numbered, OTF2_GROUP_TYPE_COMM_GROUP,
          OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, Ranks.size(), Ranks.data());
      OTF2_GlobalDefWriter_WriteComm(Definitions, Id, Numbered, Id + 1,
                                     OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
  }

  OTF2_EvtWriter *writerOf(const Track &On) const {
    return Open[On.Id - Open.front().Of.Id].Events;
  }

  OTF2_StringRef text(const std::string &Text) {
    constexpr size_t Longest = 32 << 10;
    const auto [Known, IsNew] = Strings.try_emplace(Text, Strings.size());
    if (IsNew)
      OTF2_GlobalDefWriter_WriteString(
          Definitions, Known->second,
          truncated(printable(Text), Longest).c_str());
    return Known->second;
  }

  OTF2_LocationGroupRef addGroup(const std::string &Name, const Process &Owner,
                                 OTF2_LocationGroupRef Creator) {
    const auto [Host, IsNew] = Hosts.try_emplace(Owner.Host, Hosts.size() + 1);
    if (IsNew)
      OTF2_GlobalDefWriter_WriteSystemTreeNode(
          Definitions, Host->second, text(Owner.Host), text("node"), 0);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        Definitions, Groups, text(Name),
        Creator == OTF2_UNDEFINED_LOCATION_GROUP
            ? OTF2_LOCATION_GROUP_TYPE_PROCESS
            : OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
        Host->second, Creator);
    return Groups++;
  }

  OTF2_RegionRef regionOf(const Slice &Interval) {
    if (const auto Known = RegionsBySubject.find(Interval.Of);
        Known != RegionsBySubject.end())
      return Known->second;
    const Location &Where = Interval.Of->From->Where;
    const OTF2_StringRef Name = text(nameOf(Interval));
    const OTF2_StringRef Category = text(categoryOf(Interval));
    const OTF2_StringRef File = text(Where.Source);
    const auto [Known, IsNew] =
        Regions.try_emplace({Name, Category, File, Where.Line}, Regions.size());
    if (IsNew)
      OTF2_GlobalDefWriter_WriteRegion(
          Definitions, Known->second, Name, Name, Category, roleOf(Interval),
          paradigmOf(*Interval.Of), OTF2_REGION_FLAG_NONE, File, Where.Line,
          Where.Line);
    return RegionsBySubject[Interval.Of] = Known->second;
  }

  void closeLocations() {
    std::map<const Device *, OTF2_LocationGroupRef> DeviceGroups;
    for (const auto &[Of, Events] : std::exchange(Open, {})) {
      if (!Failure.empty())
        return;
      const bool IsStream = Of.Is == Track::Role::Stream;
      if (IsStream && !DeviceGroups.count(Of.OnDevice))
        DeviceGroups[Of.OnDevice] =
            addGroup(Words.device(Of.OnDevice), Run.Processes[Of.ProcessIndex],
                     Of.ProcessIndex);
      uint64_t Written = 0;
      OTF2_EvtWriter_GetNumberOfEvents(Events, &Written);
      OTF2_Archive_CloseEvtWriter(Archive, Events);
      // Readers need each location's definition file, even if it is empty.
      OTF2_Archive_CloseDefWriter(Archive,
                                  OTF2_Archive_GetDefWriter(Archive, Of.Id));
      OTF2_GlobalDefWriter_WriteLocation(
          Definitions, Of.Id,
          text(Of.Name +
               (Of.Lane ? ", lane " + std::to_string(Of.Lane + 1) : "")),
          IsStream                       ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
          : Of.Is == Track::Role::Memory ? OTF2_LOCATION_TYPE_METRIC
                                         : OTF2_LOCATION_TYPE_CPU_THREAD,
          Written, IsStream ? DeviceGroups[Of.OnDevice] : Of.ProcessIndex);
    }
  }

  const Profile &Run;
  const uint64_t StartUnixNs;
  const Labels Words;
  OTF2_Archive *Archive;
  const std::string &Failure;
  OTF2_GlobalDefWriter *Definitions;
  Otf2Collectives Collectives;
  OTF2_AttributeList *Attributes = OTF2_AttributeList_New();
  std::vector<OpenLocation> Open;
  llvm::StringMap<OTF2_StringRef> Strings;
  llvm::StringMap<OTF2_SystemTreeNodeRef> Hosts;
  OTF2_LocationGroupRef Groups = 0;
  std::map<std::array<uint32_t, 4>, OTF2_RegionRef> Regions;
  llvm::DenseMap<const Subject *, OTF2_RegionRef> RegionsBySubject;
  std::map<size_t, Member> Members;
  uint64_t LastNs = 0;
};

} // namespace

llvm::Error writeOtf2(const ExportInput &Input, const std::string &Folder) {
  const Profile &Run = Input.Run;
  static const OTF2_FlushCallbacks Flushing = {alwaysFlush, nullptr};
  static const OTF2_MemoryCallbacks Memory = {allocateChunk, freeChunk};
  std::string Failure;
  OTF2_Error_RegisterCallback(keepFirstFailure, &Failure);
  // Each definition must fit in one chunk, and the definition of a group lists
  // every process.
  const uint64_t DefinitionChunk = std::min<uint64_t>(
      OTF2_CHUNK_SIZE_MIN + 10 * Run.Ranks.size(), OTF2_CHUNK_SIZE_MAX);
  if (OTF2_Archive *Archive = OTF2_Archive_Open(
          Folder.c_str(), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
          DefinitionChunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)) {
    OTF2_Archive_SetFlushCallbacks(Archive, &Flushing, nullptr);
    OTF2_Archive_SetMemoryCallbacks(Archive, &Memory, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(Archive);
    OTF2_Archive_SetCreator(Archive, Signature);
    OTF2_Archive_OpenEvtFiles(Archive);
    OTF2_Archive_OpenDefFiles(Archive);
    Otf2Writer Writer(*Input.Events, Archive, Failure);
    walkTracks(*Input.Events, Writer);
    Writer.finish();
    OTF2_Archive_SetDescription(
        Archive,
        truncated(printable(llvm::join(Input.Notes, ". ")), 32 << 10).c_str());
    OTF2_Archive_CloseEvtFiles(Archive);
    OTF2_Archive_CloseDefFiles(Archive);
    OTF2_Archive_Close(Archive);
  }
  OTF2_Error_RegisterCallback(nullptr, nullptr);
  return Failure.empty() ? llvm::Error::success()
                         : llvm::createStringError(Failure);
}

} // namespace gpuinstr
