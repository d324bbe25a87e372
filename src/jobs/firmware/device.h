#pragma once
#include <string>

#include "engine/sandbox/sandbox.h"
#include "jobs/firmware/report.h"
#include "protocol/device.h"

// Calls to blastcell-device in a stand-in. The firmware is root on the same kernel, so every answer
// is the guest's word, and is bounded here.
namespace blastcell::firmware {

// Sends the unpacker's archives of the root and of the board.
Status LoadDevice(sandbox::Sandbox& guest, const Path& root, const Path& board);
Status StartDevice(sandbox::Sandbox& guest, const device::Plan& plan);
Expected<device::Survey> Look(sandbox::Sandbox& guest, bool closely);
Status Attach(sandbox::Sandbox& guest, const device::Interface& lan);
Status Configure(sandbox::Sandbox& guest, const device::Interface& lan);
Expected<device::Answer> Perform(sandbox::Sandbox& guest, const device::Step& step);
Expected<std::vector<std::string>> WordsOn(sandbox::Sandbox& guest, const device::Listener& port);
// From then on, the sandbox's commands, files and ports are the device's.
Status HandOver(sandbox::Sandbox& guest, const device::Interface& lan);

device::Step HttpGet(const std::string& address, uint16_t port, const std::string& path = "/");
device::Step Until(Deadline deadline, device::Step step);  // Shortens its timeout.
std::vector<Crash> CrashesOf(const std::vector<device::Crash>& crashes);

// For each list of the survey that reached its limit, a sentence that says so.
std::vector<std::string> CutsOf(const device::Survey& survey);

// Starts with a line that says so, if the console's beginning is no longer kept.
std::string ConsoleOf(const sandbox::Sandbox& guest);

}  // namespace blastcell::firmware
