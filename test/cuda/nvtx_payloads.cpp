// A range may begin or end in NVTX's payload extension, as NCCL's do.
// REQUIRES: nvtx-payloads
// RUN: %enter && FLAGS="-I$(dirname $(command -v nvcc))/../include"
// RUN: %cxx $FLAGS %s -lOpenCL && ./a.out && %rows calls range | FileCheck %s --implicit-check-not=note:
// RUN: gpuinstr-cc --static-runtime g++ -I%inputs $FLAGS %s -lOpenCL && ./a.out
// RUN: %rows calls range | FileCheck %s
#include "opencl_setup.h"

#include <nvtx3/nvToolsExtPayload.h>

namespace {

struct Pointed {
  char Small;
  const char *Name;
};
struct Embedded {
  short Small[3];
  char Name[4];
};

nvtxPayloadSchemaEntry_t entry(uint64_t Flags, uint64_t Type, uint64_t Length) {
  return {Flags, Type, "", "", Length, 0, nullptr, nullptr};
}

uint64_t schema(nvtxDomainHandle_t Domain, const char *Name,
                nvtxPayloadSchemaEntry_t First,
                nvtxPayloadSchemaEntry_t Second) {
  const nvtxPayloadSchemaEntry_t Entries[] = {First, Second, {}};
  nvtxPayloadSchemaAttr_t Schema{};
  Schema.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES;
  Schema.name = Name;
  Schema.type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC;
  Schema.entries = Entries;
  return nvtxPayloadSchemaRegister(Domain, &Schema);
}

} // namespace

int main() {
  constexpr uint64_t Message = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE;
  constexpr uint64_t Text = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING;
  const auto Char = entry(0, NVTX_PAYLOAD_ENTRY_TYPE_CHAR, 0);
  const auto Shorts = entry(NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE,
                            NVTX_PAYLOAD_ENTRY_TYPE_SHORT, 3);
  nvtxDomainHandle_t Domain = nvtxDomainCreateA("mine");
  const Pointed First{1, "pointed"};
  const Embedded Second{{1, 2, 3}, {'f', 'u', 'l', 'l'}};
  const nvtxPayloadData_t Payloads[] = {
      {schema(Domain, "nameless", Char, Char), sizeof First, &First},
      {schema(Domain, "", Char, entry(Message, Text, 0)), sizeof First, &First},
      {schema(Domain, "", Shorts, entry(Message, Text, 4)), sizeof Second,
       &Second}};
  nvtxEventAttributes_t Event = {};
  Event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  Event.message.ascii = "core";
  for (int I = 0; I < 3; ++I) {
    // CHECK: payloads.cpp:[[@LINE+1]] range nvtxRangePush core calls=3 range=core
    nvtxDomainRangePushEx(Domain, &Event);
    nvtxRangePopPayload(Domain, Payloads, 1);
  }
  // CHECK-NEXT: payloads.cpp:[[@LINE+1]] range nvtxRangePush pointed calls=1 range=pointed
  nvtxRangePushPayload(Domain, Payloads, 2);
  // CHECK-NEXT: payloads.cpp:[[@LINE+1]] range nvtxRangeStart full calls=1 range=pointed/full
  const nvtxRangeId_t Started = nvtxRangeStartPayload(Domain, Payloads + 2, 1);
  nvtxRangeEndPayload(Domain, Started, nullptr, 0);
  // CHECK-NEXT: payloads.cpp:[[@LINE+1]] range nvtxRangePush nameless calls=1 range=pointed/nameless
  nvtxRangePushPayload(Domain, Payloads, 1);
  nvtxDomainRangePop(Domain);
  nvtxDomainRangePop(Domain);
  // CHECK-NEXT: payloads.cpp:[[@LINE+1]] sync clFinish calls=1 range=null
  clFinish(nullptr);
}
