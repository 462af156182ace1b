#include "opencl/twins/Objects.h"

namespace gpuinstr::opencl {
namespace {

template <typename Handle, typename Facts>
Facts *entryFor(Handle Object, std::map<Handle, Facts> &Known) {
  const auto Found = Known.find(Object);
  return Found == Known.end() ? nullptr : &Found->second;
}

} // namespace

void Objects::addProgram(cl_program Program, Builds Built) {
  const std::lock_guard Guard(Lock);
  Programs[Program] = {std::move(Built)};
}

std::optional<Builds> Objects::buildsOf(cl_program Program) {
  const std::lock_guard Guard(Lock);
  const KnownProgram *Known = entryFor(Program, Programs);
  return Known ? std::optional(Known->Built) : std::nullopt;
}

void Objects::setBuilds(cl_program Program, Builds Built) {
  const std::lock_guard Guard(Lock);
  if (KnownProgram *Known = entryFor(Program, Programs))
    Known->Built = std::move(Built);
}

void Objects::retain(cl_program Program) {
  const std::lock_guard Guard(Lock);
  if (KnownProgram *Known = entryFor(Program, Programs))
    ++Known->References;
}

void Objects::releaseLocked(cl_program Program) {
  if (KnownProgram *Known = entryFor(Program, Programs);
      Known && --Known->References == 0)
    Programs.erase(Program);
}

void Objects::release(cl_program Program) {
  const std::lock_guard Guard(Lock);
  releaseLocked(Program);
}

void Objects::addKernel(cl_kernel Kernel, cl_program Program) {
  const std::lock_guard Guard(Lock);
  Kernels.erase(Kernel);
  if (KnownProgram *Known = entryFor(Program, Programs)) {
    ++Known->References;
    Kernels[Kernel] = {Program, Known->Built};
  }
}

void Objects::addClone(cl_kernel Clone, cl_kernel Original) {
  const std::optional<KnownKernel> Known = find(Original);
  addKernel(Clone, Known ? Known->Program : nullptr);
  const std::lock_guard Guard(Lock);
  if (KnownKernel *New = entryFor(Clone, Kernels); New && Known)
    New->Settings = Known->Settings;
}

void Objects::set(cl_kernel Kernel, cl_uint Which, KernelSetting Repeat) {
  const std::lock_guard Guard(Lock);
  if (KnownKernel *Known = entryFor(Kernel, Kernels))
    Known->Settings[Which] = std::move(Repeat);
}

void Objects::retain(cl_kernel Kernel) {
  const std::lock_guard Guard(Lock);
  if (KnownKernel *Known = entryFor(Kernel, Kernels))
    ++Known->References;
}

void Objects::release(cl_kernel Kernel) {
  const std::lock_guard Guard(Lock);
  if (KnownKernel *Known = entryFor(Kernel, Kernels);
      Known && --Known->References == 0) {
    releaseLocked(Known->Program);
    Kernels.erase(Kernel);
  }
}

std::shared_ptr<Build> Objects::buildOf(cl_kernel Kernel, cl_device_id Device) {
  const std::lock_guard Guard(Lock);
  KnownKernel *Known = entryFor(Kernel, Kernels);
  const auto *Built = Known ? entryFor(Device, Known->Built) : nullptr;
  return Built ? *Built : nullptr;
}

std::optional<KnownKernel> Objects::find(cl_kernel Kernel) {
  const std::lock_guard Guard(Lock);
  const KnownKernel *Known = entryFor(Kernel, Kernels);
  return Known ? std::optional(*Known) : std::nullopt;
}

} // namespace gpuinstr::opencl
