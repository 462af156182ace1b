// The host's half of a CUDA source, as nvcc hands it over. nvcc has expanded
// its macros already, so it is edited as it stands and compiled by nvcc's own
// command: there is no preprocessing of ours that could change it.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_NVCCUNIT_H
#define GPUINSTR_INSTRUMENTER_DRIVER_NVCCUNIT_H

#include "driver/HostTools.h"

namespace gpuinstr {

bool compilesNvccUnit(const HostCommand &Host);

/// If this is nvcc preprocessing a source for the host, notes how, since only
/// that command knows the source's macros.
void noteNvccPreprocessing(const Compiler &Real, const HostCommand &Host);

/// Uses up that note.
UnitRequest nvccUnitRequest(HostTools &Tools);

/// Compiles the unit with probes. False if the plain compile has still to be
/// made; Missed then has the reason, if there were calls.
bool compileNvccUnit(HostTools &Tools, std::vector<Shortfall> &Missed);

} // namespace gpuinstr

#endif
