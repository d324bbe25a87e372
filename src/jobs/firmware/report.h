#pragma once
#include "jobs/firmware/options.h"
#include "model/envelope.h"
#include "model/finding.h"
#include "model/traffic.h"

// A firmware job's report (docs/firmware.md). Texts come from the image, and are hostile.
namespace blastcell::firmware {

struct Emulator {
  std::string program;
  std::string version;
  std::optional<std::string> machine;  // These two are absent for user-mode emulation.
  std::optional<std::string> cpu;
};
BOOST_DESCRIBE_STRUCT(Emulator, (), (program, version, machine, cpu))

// The guest that holds the emulator.
struct Microvm {
  std::string kernel;
  std::string board;
  uint64_t memory_mb = 0;
};
BOOST_DESCRIBE_STRUCT(Microvm, (), (kernel, board, memory_mb))

// The stand-in that the image was booted on.
struct DeviceEnvironment : model::Environment {
  std::optional<Microvm> microvm;
  std::string kernel_sha256;
  codec::Nullable<Emulator> emulator;

  static void Annotate(codec::Notes<DeviceEnvironment>& notes);
};
BOOST_DESCRIBE_STRUCT(DeviceEnvironment, (model::Environment), (microvm, kernel_sha256, emulator))

enum class EmulatorPlace { kJail, kMicrovm };
BOOST_DESCRIBE_ENUM(EmulatorPlace, kJail, kMicrovm)

// The base describes the guest that unpacked the image. The rest is absent without a boot.
struct Environment : model::Environment {
  std::optional<DeviceEnvironment> device;
  std::optional<codec::Nullable<EmulatorPlace>> emulator_runs_in;
  std::optional<std::string> shims_sha256;

  static void Annotate(codec::Notes<Environment>& notes);
};
BOOST_DESCRIBE_STRUCT(Environment, (model::Environment), (device, emulator_runs_in, shims_sha256))

struct Image {
  std::string name;
  uint64_t size = 0;
  std::string sha256;

  static void Annotate(codec::Notes<Image>& notes);
};
BOOST_DESCRIBE_STRUCT(Image, (), (name, size, sha256))

// A container, compressed stream or filesystem within the image.
struct Layer {
  uint64_t id = 0;
  codec::Nullable<uint64_t> parent;
  std::string part;
  std::string format;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string detail;
  std::string damage;

  static void Annotate(codec::Notes<Layer>& notes);
};
BOOST_DESCRIBE_STRUCT(Layer, (), (id, parent, part, format, offset, size, detail, damage))

enum class Endian { kBig, kLittle };
BOOST_DESCRIBE_ENUM(Endian, kBig, kLittle)

struct RootFilesystem {
  uint64_t layer = 0;
  std::string filesystem;
  codec::Nullable<std::string> arch;
  codec::Nullable<Endian> endian;
  uint64_t regular_files = 0;
  uint64_t symlinks = 0;
  uint64_t folders = 0;
  uint64_t devices = 0;
  uint64_t bytes = 0;

  static void Annotate(codec::Notes<RootFilesystem>& notes);
};
BOOST_DESCRIBE_STRUCT(RootFilesystem, (),
                      (layer, filesystem, arch, endian, regular_files, symlinks, folders, devices,
                       bytes))

enum class FilesystemRole { kRoot, kOtherRoot, kWritable, kData, kWrapper };
BOOST_DESCRIBE_ENUM(FilesystemRole, kRoot, kOtherRoot, kWritable, kData, kWrapper)

// One tree of files in the image.
struct ImageFilesystem {
  uint64_t id = 0;
  FilesystemRole role = FilesystemRole::kData;
  std::string filesystem;
  uint64_t layer = 0;
  std::string folder;
  uint64_t regular_files = 0;
  uint64_t symlinks = 0;
  uint64_t bytes = 0;
  std::string archive;
  std::string listing;

  static void Annotate(codec::Notes<ImageFilesystem>& notes);
};
BOOST_DESCRIBE_STRUCT(ImageFilesystem, (),
                      (id, role, filesystem, layer, folder, regular_files, symlinks, bytes, archive,
                       listing))

enum class Relro { kNone, kPartial, kFull };
BOOST_DESCRIBE_ENUM(Relro, kNone, kPartial, kFull)

// The defences that one program was built with.
struct Hardening {
  std::string path;
  uint64_t layer = 0;
  bool nx = false;
  bool pie = false;
  Relro relro = Relro::kNone;
  codec::Nullable<bool> canary;  // Null for a static program.
};
BOOST_DESCRIBE_STRUCT(Hardening, (), (path, layer, nx, pie, relro, canary))

struct Finding : model::Finding {
  std::string path;
  std::string detail;
  std::optional<uint64_t> layer;

  static void Annotate(codec::Notes<Finding>& notes);
};
BOOST_DESCRIBE_STRUCT(Finding, (model::Finding), (path, detail, layer))

struct StartupEntry {
  std::string name;
  std::string source;
  std::string command;
};
BOOST_DESCRIBE_STRUCT(StartupEntry, (), (name, source, command))

// How near a component of the booted device is to an attacker, in order.
enum class Exposure { kNotRunning, kRunning, kListening, kWan };
BOOST_DESCRIBE_ENUM(Exposure, kNotRunning, kRunning, kListening, kWan)

struct Component {
  std::string name;
  std::string version;
  std::string source;
  std::string path;
  std::optional<uint64_t> layer;
  std::optional<std::string> purl;
  std::optional<std::vector<std::string>> cpes;
  std::optional<std::vector<std::string>> files;
  std::optional<Exposure> exposure;

  static void Annotate(codec::Notes<Component>& notes);
};
BOOST_DESCRIBE_STRUCT(Component, (),
                      (name, version, source, path, layer, purl, cpes, files, exposure))

// What the components were checked against.
struct FeedSummary {
  std::string updated;  // When its newest record was changed.
  uint64_t records = 0;
};
BOOST_DESCRIBE_STRUCT(FeedSummary, (), (updated, records))

struct Vulnerability {
  std::string id;
  std::string component;
  std::string version;
  codec::Nullable<double> score;
  std::optional<Exposure> exposure;
  std::string summary;
};
BOOST_DESCRIBE_STRUCT(Vulnerability, (), (id, component, version, score, exposure, summary))

// How far a boot got, in order. With kNone, no device was examined.
enum class Stage { kNone, kKernel, kInit, kNetwork, kService };
BOOST_DESCRIBE_ENUM(Stage, kNone, kKernel, kInit, kNetwork, kService)

// Something that the lab did for the device, which real hardware would not have done.
struct Intervention {
  std::string id;
  std::string detail;
};
BOOST_DESCRIBE_STRUCT(Intervention, (), (id, detail))

struct Crash {
  std::string process;
  int signal = 0;
  std::optional<std::string> place;
  std::optional<std::string> registers;

  static void Annotate(codec::Notes<Crash>& notes);
};
BOOST_DESCRIBE_STRUCT(Crash, (), (process, signal, place, registers))

// What a boot waited for.
struct Awaited {
  std::string what;
  bool answers = false;
};
BOOST_DESCRIBE_STRUCT(Awaited, (), (what, answers))

struct Boot {
  Stage reached = Stage::kNone;
  double seconds = 0;
  std::optional<codec::Nullable<double>> http_seconds;
  std::optional<bool> settled;
  std::optional<std::string> init;
  std::optional<std::string> lan;
  std::optional<std::vector<Intervention>> interventions;
  std::optional<std::vector<Crash>> crashes;
  std::optional<std::vector<std::string>> unknown_nvram;
  std::optional<std::vector<std::string>> advice;
  std::optional<std::string> console;
  std::optional<Awaited> awaited;
  std::optional<uint64_t> tries;

  static void Annotate(codec::Notes<Boot>& notes);
};
BOOST_DESCRIBE_STRUCT(Boot, (),
                      (reached, seconds, http_seconds, settled, init, lan, interventions, crashes,
                       unknown_nvram, advice, console, awaited, tries))

enum class Protocol { kTcp, kUdp };
BOOST_DESCRIBE_ENUM(Protocol, kTcp, kUdp)

enum class Reach { kOpen, kBlocked, kNotBound };
BOOST_DESCRIBE_ENUM(Reach, kOpen, kBlocked, kNotBound)

// The kernel gives clients their ports from here up.
inline constexpr uint16_t kFirstEphemeralPort = 32768;

// One listening port of the device.
struct Service {
  Protocol protocol = Protocol::kTcp;
  uint16_t port = 0;
  std::string process;
  std::vector<std::string> addresses;
  codec::Nullable<Reach> lan;
  codec::Nullable<Reach> wan;
  codec::Nullable<int> http_status;
  std::vector<std::string> needs;
  std::optional<bool> tls;
  std::optional<std::string> page;

  // Whether a TCP port can be reached, by itself or after an intervention.
  [[nodiscard]] bool answers() const;
  static void Annotate(codec::Notes<Service>& notes);
};
BOOST_DESCRIBE_STRUCT(Service, (),
                      (protocol, port, process, addresses, lan, wan, http_status, needs, tls, page))

// The one program that ran in place of init.
struct Program {
  std::vector<std::string> argv;
  codec::Nullable<int> exit_code;
  std::string output;
  bool output_cut = false;

  static void Annotate(codec::Notes<Program>& notes);
};
BOOST_DESCRIBE_STRUCT(Program, (), (argv, exit_code, output, output_cut))

struct SyscallLog {
  uint64_t count = 0;
  bool cut = false;
};
BOOST_DESCRIBE_STRUCT(SyscallLog, (), (count, cut))

// kError: the lab could not run the case. kSkipped: it was left out.
enum class CaseResult { kPassed, kUnmet, kCrashed, kHung, kPanicked, kError, kSkipped };
BOOST_DESCRIBE_ENUM(CaseResult, kPassed, kUnmet, kCrashed, kHung, kPanicked, kError, kSkipped)

struct CaseReport {
  std::string name;
  CaseResult result = CaseResult::kError;
  std::string reason;
  codec::Nullable<bool> confirmed;
  codec::Nullable<int> status;
  std::string body;
  std::string body_sha256;
  std::vector<Crash> crashes;
  uint64_t duration_ms = 0;
  std::optional<bool> body_cut;
  std::optional<std::string> request;
  std::optional<std::string> request_base64;
  std::optional<bool> rewound;

  static void Annotate(codec::Notes<CaseReport>& notes);
};
BOOST_DESCRIBE_STRUCT(CaseReport, (),
                      (name, result, reason, confirmed, status, body, body_sha256, crashes,
                       duration_ms, body_cut, request, request_base64, rewound))

// The inputs that broke the device in the same place.
struct FaultGroup {
  std::string name;
  uint64_t inputs = 0;
  uint64_t first_seconds = 0;
  bool reproduced = false;

  static void Annotate(codec::Notes<FaultGroup>& notes);
};
BOOST_DESCRIBE_STRUCT(FaultGroup, (), (name, inputs, first_seconds, reproduced))

struct Fuzzing {
  bool blind = false;
  uint64_t seconds = 0;
  uint64_t executions = 0;
  uint64_t blocks = 0;
  uint64_t corpus = 0;
  uint64_t resumed = 0;
  uint64_t words = 0;
  std::vector<FaultGroup> faults;

  [[nodiscard]] std::string Sentence() const;
  static void Annotate(codec::Notes<Fuzzing>& notes);
};
BOOST_DESCRIBE_STRUCT(Fuzzing, (),
                      (blind, seconds, executions, blocks, corpus, resumed, words, faults))

enum class ChangeKind { kAdded, kRemoved, kChanged };
BOOST_DESCRIBE_ENUM(ChangeKind, kAdded, kRemoved, kChanged)

struct Change {
  std::string name;
  ChangeKind change = ChangeKind::kChanged;
  codec::Nullable<std::string> a;
  codec::Nullable<std::string> b;
  std::optional<std::string> text;

  static void Annotate(codec::Notes<Change>& notes);
};
BOOST_DESCRIBE_STRUCT(Change, (), (name, change, a, b, text))

struct Diff {
  std::optional<std::vector<Change>> components;
  std::optional<std::vector<Change>> findings;
  std::optional<std::vector<Change>> startup;
  std::optional<std::vector<Change>> cases;
  std::optional<std::vector<Change>> services;
  std::optional<std::vector<Change>> egress;
  std::optional<std::vector<Change>> files;

  struct Part {
    std::string_view name;
    const std::vector<Change>& changes;
  };
  [[nodiscard]] std::vector<Part> Parts() const;  // Those that were compared.

  static void Annotate(codec::Notes<Diff>& notes);
};
BOOST_DESCRIBE_STRUCT(Diff, (), (components, findings, startup, cases, services, egress, files))

struct Report : model::Envelope {
  Environment environment;
  Action action = Action::kUnpack;

  // For every action but a diff.
  std::optional<Image> image;
  std::optional<codec::Nullable<RootFilesystem>> rootfs;
  std::optional<std::vector<Layer>> layers;
  std::optional<std::vector<Finding>> findings;
  std::optional<std::vector<StartupEntry>> startup;
  std::optional<std::vector<Component>> components;
  std::optional<std::vector<double>> entropy;
  std::optional<std::vector<ImageFilesystem>> filesystems;
  std::optional<std::vector<Hardening>> hardening;
  std::optional<std::string> system;
  std::optional<std::string> parts;
  std::optional<codec::Nullable<FeedSummary>> feed;
  std::optional<std::vector<Vulnerability>> vulnerabilities;

  // In place of all of the above, for cases that ran on an earlier boot.
  std::optional<std::string> from_snapshot;

  // Once a boot has been tried.
  std::optional<Boot> boot;
  std::optional<std::vector<Service>> services;
  std::optional<codec::Nullable<std::string>> snapshot;
  std::optional<Program> program;
  std::optional<SyscallLog> syscalls;
  std::optional<model::Traffic> network;
  std::optional<std::vector<CaseReport>> cases;
  std::optional<uint64_t> cases_ms;
  std::optional<Fuzzing> fuzzing;

  // For a diff.
  codec::Boxed<Report> a;
  codec::Boxed<Report> b;
  std::optional<codec::Nullable<Diff>> diff;

  static void Annotate(codec::Notes<Report>& notes);
};
BOOST_DESCRIBE_STRUCT(Report, (model::Envelope),
                      (environment, action, image, rootfs, layers, findings, startup, components,
                       entropy, filesystems, hardening, system, parts, feed, vulnerabilities,
                       from_snapshot, boot, services, snapshot, program, syscalls, network, cases,
                       cases_ms, fuzzing, a, b, diff))

std::string ImageName(const Report& report);  // Empty for a diff.

// The heading of a failed report, which tells an image that cannot be read from a lab that failed.
const char* FailureOf(const Report& report);

std::string WhatWasChecked(const Report& report);  // A sentence on its `feed`.

// The items of a list that may be absent.
template <typename T>
const std::vector<T>& ItemsOf(const std::optional<std::vector<T>>& list) {
  static const std::vector<T> none;
  return list ? *list : none;
}

// The value of a member that is neither absent nor null, and otherwise nullptr.
template <typename T>
const T* ValueOf(const std::optional<codec::Nullable<T>>& member) {
  return member && *member ? &**member : nullptr;
}

}  // namespace blastcell::firmware

extern template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::firmware::Report>();
