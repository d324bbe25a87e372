#include "jobs/detonate/launch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "engine/network/decoy.h"
#include "engine/sandbox/guest.h"
#include "engine/templates/built_in.h"
#include "jobs/detonate/runtimes.h"

namespace blastcell::detonate {
namespace {

constexpr char kSampleFolder[] = "/home/user/Downloads";
constexpr char kPasswordFile[] = "/home/user/.pgpass";
constexpr int kPhaseTimeouts = 5;  // Installing and importing take far longer than a script does.
constexpr auto kCiVariables = std::to_array<const char*>(
    {"CI=true", "GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=corp/app", "GITHUB_REF=refs/heads/main",
     "GITHUB_RUN_ID=9214460731", "GITHUB_WORKFLOW=build", "GITHUB_WORKSPACE=/home/user/project",
     "RUNNER_OS=Linux", "RUNNER_TEMP=/tmp"});

// Where Debian's cross packages put a foreign architecture's libraries.
std::string LibraryRoot(const Identity& identity) {
  if (identity.arch == "arm") {
    return identity.loader.ends_with("ld-linux.so.3") ? "/usr/arm-linux-gnueabi"
                                                      : "/usr/arm-linux-gnueabihf";
  }
  return Cat("/usr/", identity.arch == "ppc" ? "powerpc" : identity.arch, "-linux-gnu");
}

// A library has no main function, so it is preloaded into a program that does nothing of note: the
// C library itself, which prints its version.
std::vector<std::string> HostProgramOf(const Identity& identity) {
  if (identity.arch == "x86_64") return {"/usr/bin/true"};
  if (identity.arch == "x86") return {"/usr/lib32/libc.so.6"};
  return {LibraryRoot(identity) + "/lib/libc.so.6"};
}

void ChooseIdentity(Launch& launch) {
  constexpr std::array kRoles = {"web", "app", "dev", "build", "db", "files", "ws", "office"};
  const std::string digest = Sha256(Cat("identity ", launch.seed));
  const auto byte = [&](size_t index) { return digest.substr(32 + 2 * index, 2); };
  launch.hostname = Cat(kRoles.at(*ParseInteger(byte(0), 16) % kRoles.size()), '-',
                        10 + *ParseInteger(byte(1), 16) % 90);
  launch.machine_id = digest.substr(0, 32);
  launch.mac = Cat("00:1b:21:", byte(2), ':', byte(3), ':', byte(4));  // A common maker's prefix.
  const std::string hex = Sha256(Cat("volume ", launch.seed));
  launch.volume_serial = Cat(hex.substr(0, 8), '-', hex.substr(8, 4), "-4", hex.substr(13, 3), "-9",
                             hex.substr(17, 3), '-', hex.substr(20, 12));
}

bool RunsAsRoot(SampleType type) {
  using enum SampleType;
  return IsSystemPackage(type) || type == kKernelModule || type == kContainerImage;
}

void SetCommand(Launch& launch, const Identity& identity) {
  sandbox::Command& command = launch.command;
  if (IsForeign(identity) && !NeedsUclibc(identity) && !NeedsMusl(identity))
    command.env.push_back("QEMU_LD_PREFIX=" + LibraryRoot(identity));
  switch (identity.type) {
    case SampleType::kSharedObject:
      // The loader splits its list at these.
      std::ranges::replace_if(
          launch.path, [](char c) { return c == ' ' || c == ':' || c == ',' || c == '$'; }, '_');
      command.cwd = kSampleFolder;
      command.env.push_back(
          Cat(IsForeign(identity) ? "QEMU_SET_ENV=" : "", "LD_PRELOAD=", launch.path));
      command.argv = HostProgramOf(identity);
      return;
    case SampleType::kDeb:
      command.argv = {"dpkg",
                      "--force-depends",
                      "--force-architecture",
                      "--force-unsafe-io",
                      "--force-overwrite",
                      "--no-triggers",
                      "--install"};
      command.env.emplace_back("DEBIAN_FRONTEND=noninteractive");
      break;
    case SampleType::kRpm:
      command.argv = {"rpm",
                      "--install",
                      "--nodeps",
                      "--force",
                      "--force-debian",
                      "--nosignature",
                      "--ignorearch",
                      "--dbpath=/var/lib/rpm"};
      break;
    case SampleType::kKernelModule:
      command.argv = {"insmod"};
      break;
    case SampleType::kAppImage:
      command.env.emplace_back("APPIMAGE_EXTRACT_AND_RUN=1");  // The guest has no FUSE.
      break;
    default:
      if (!identity.interpreter.empty()) command.argv = {identity.interpreter};
  }
  command.argv.push_back(launch.path);
}

}  // namespace

double Draw(uint32_t seed, std::string_view purpose) {
  return ParseInteger(Sha256(Cat(purpose, ' ', seed)).substr(0, 8), 16).value_or(0) / 0x1p32;
}

Expected<sandbox::SnapshotPtr> ResolveGuest(jobs::Context& context, const Launch& launch,
                                            Tier tier) {
  constexpr char kDeepTemplate[] = "persona-deep";
  const std::string name = Lower(launch.template_name);
  const bool deep = tier == Tier::kDeep;
  const bool built_in = deep && name == kPersonaTemplate;
  sandbox::SnapshotPtr guest =
      TRY(context.catalog.Resolve(built_in ? kDeepTemplate : name, context.progress));
  if (!deep || guest->lineage.machine.board == kDeepBoard) return guest;
  templates::Recipe recipe = TRY(templates::BuiltInRecipe(kDeepTemplate));
  recipe.name = name + "-deep";
  recipe.parent.text = name;
  const auto baked = context.catalog.Bake(recipe, context.watcher());
  if (!baked)
    return Fail(Fault::kLab, "cannot put ", name, " on the deep tier: ", baked.error().message);
  return baked->snapshot;
}

Expected<std::vector<Decoy>> ReadDecoys(sandbox::Sandbox& guest) {
  const Expected<std::string> list = sandbox::GetSmallFile(guest, kDecoyList, kMaxDecoyListBytes);
  if (!list && list.error().fault == Fault::kNotFound) return std::vector<Decoy>();
  return list.and_then(ParseDecoys);
}

Launch Launch::Plan(const Sample& sample, const Settings& settings, const Phase* phase) {
  const Identity& identity = sample.identity;
  Launch launch{
      .template_name =
          settings.template_name.empty() ? TemplateFor(identity) : settings.template_name,
      .path = Cat(kSampleFolder, '/', sample.folder, FileName(sample.name + identity.suffix))};
  launch.seed = settings.seed;
  ChooseIdentity(launch);
  const bool is_slow =
      IsSystemPackage(identity.type) || (phase != nullptr && identity.type != SampleType::kScript &&
                                         identity.type != SampleType::kDesktop);
  const Millis timeout = launch.timeout = settings.timeout * (is_slow ? kPhaseTimeouts : 1);
  launch.window = timeout + std::chrono::floor<Millis>(timeout * Draw(launch.seed, "window") / 10);

  sandbox::Command& command = launch.command;
  command.user = !settings.user.empty()      ? settings.user
                 : RunsAsRoot(identity.type) ? "root"
                                             : templates::kGuestUser;
  command.cwd = Path(launch.path).parent_path();
  command.wait_for_descendants = true;
  if (command.user == templates::kGuestUser)
    command.env.emplace_back("XDG_RUNTIME_DIR=/run/user/1000");
  launch.database = settings.database;
  if (settings.database) command.env.push_back("DATABASE_URL=" + network::decoy::Url());
  if (settings.surroundings == Surroundings::kCi) {
    command.env.insert(command.env.end(), kCiVariables.begin(), kCiVariables.end());
  }
  if (phase == nullptr) {
    SetCommand(launch, identity);
  } else {
    command.argv = phase->argv;
    command.cwd = phase->cwd;
    command.env.insert(command.env.end(), phase->env.begin(), phase->env.end());
  }
  if (phase != nullptr ? phase->name == "run" : !IsSystemPackage(identity.type)) {
    command.argv.insert(command.argv.end(), settings.args.begin(), settings.args.end());
  }
  return launch;
}

Expected<std::map<std::string, std::string>> Launch::Prepare(sandbox::Sandbox& guest,
                                                             const Sample& sample) const {
  std::map<std::string, std::string> written = {{path, sample.runnable_sha256}};
  lseek(sample.runnable.get(), 0, SEEK_SET);
  TRY(sandbox::PutFile(guest, {path, 0755, command.user}, SourceFrom(sample.runnable.get())));
  for (const Companion& companion : sample.companions) {
    const std::string target = Cat(kSampleFolder, '/', companion.guest_path);
    if (!written.emplace(target, companion.sha256).second) continue;
    const Fd file = TRY(OpenFile(companion.path, O_RDONLY));
    TRY(sandbox::PutFile(guest, {target, 0755, command.user}, SourceFrom(file.get())));
  }
  for (const auto& [file, value] :
       {std::pair{"/etc/hostname", hostname}, {"/etc/machine-id", machine_id}}) {
    const std::string line = value + '\n';
    TRY(sandbox::PutFile(guest, {file}, SourceFrom(line)));
    written[file] = Sha256(line);
  }
  // Packages that were installed before the run have the template's name in their settings.
  const std::string hosts =
      Cat("127.0.0.1\tlocalhost\n127.0.1.1\t", hostname, " debian\n::1\tlocalhost ip6-localhost\n");
  if (template_name.starts_with(kPersonaTemplate)) {
    TRY(sandbox::PutFile(guest, {"/etc/hosts"}, SourceFrom(hosts)));
    written["/etc/hosts"] = Sha256(hosts);
  }
  if (database) {
    namespace decoy = network::decoy;
    const std::string line = Cat(decoy::kHost, ':', decoy::kPort, ':', decoy::kDatabase, ':',
                                 decoy::kUser, ':', decoy::kPassword, '\n');
    TRY(sandbox::PutFile(guest, {kPasswordFile, 0600, templates::kGuestUser}, SourceFrom(line)));
    written[kPasswordFile] = Sha256(line);
  }
  return written;
}

}  // namespace blastcell::detonate
