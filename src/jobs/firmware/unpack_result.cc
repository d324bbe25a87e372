#include "jobs/firmware/unpack_result.h"

#include <boost/mp11/algorithm.hpp>

#include "codec/codec.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxExports = 64;

// At any depth, so that a new member is bounded too.
template <typename T>
void ShortenTexts(T& value) {
  namespace describe = boost::describe;
  if constexpr (std::is_same_v<T, std::string>) {
    value = report::Shorten(value, kMaxTextBytes);
  } else if constexpr (std::ranges::range<T>) {
    for (auto& item : value) ShortenTexts(item);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) ShortenTexts(*value);
  } else if constexpr (std::is_class_v<T>) {
    using Members = describe::describe_members<T, describe::mod_public | describe::mod_inherited>;
    boost::mp11::mp_for_each<Members>([&](auto member) { ShortenTexts(value.*member.pointer); });
  }
}

}  // namespace

void Hints::Annotate(codec::Notes<Hints>& notes) {
  notes.HasDefaults();
  for (const auto list : {&Hints::inits, &Hints::executables, &Hints::nvram, &Hints::secrets}) {
    notes(list).Size(0, kMaxListItems);
  }
  notes(&Hints::partitions).Size(0, kMaxExports);
  notes(&Hints::mountable).Size(0, kMaxExports);
}

device::Pair SplitSetting(const std::string& setting) {
  const size_t equals = setting.find('=');
  return {setting.substr(0, equals), setting.substr(equals + 1)};
}

void UnpackResult::Annotate(codec::Notes<UnpackResult>& notes) {
  const auto bound = [&](auto... lists) { (notes(lists).Size(0, kMaxListItems), ...); };
  bound(&UnpackResult::problems, &UnpackResult::entropy, &UnpackResult::layers,
        &UnpackResult::findings, &UnpackResult::startup, &UnpackResult::components,
        &UnpackResult::hardening);
  notes(&UnpackResult::filesystems).Size(0, kMaxExports);
  notes(&UnpackResult::wants_unblob).Defaulted();
  notes(&UnpackResult::has_parts).Defaulted();
}

void UnpackResult::AddTo(Report& report) const {
  if (entropy) report.entropy = entropy;
  if (layers) report.layers = layers;
  if (components) report.components = components;
  if (has_parts) report.parts = kPartsFile;
  report.system = system;
  for (const std::string& problem : problems) {
    rootfs || system ? report.MarkIncomplete(problem) : report.MarkFailed(problem);
  }
  if (!rootfs) return;
  report.rootfs.emplace(*rootfs);
  report.findings = findings;
  report.startup = startup;
  report.filesystems = filesystems;
  report.hardening = hardening;
}

Expected<UnpackResult> ParseUnpackResult(std::string_view answer) {
  Expected<UnpackResult> result = codec::Decode<UnpackResult>(answer, "the unpacker's result");
  if (!result) return Fail(Fault::kLab, result.error().message);
  if (!result->rootfs && result->problems.empty()) return Fail(Fault::kLab, "the result is empty");
  const bool is_whole = result->entropy && result->layers && result->findings && result->startup &&
                        result->components && result->filesystems && result->hints;
  if (result->rootfs && !is_whole) {
    return Fail(Fault::kLab, "the unpacker's result has a root filesystem, but lacks the rest");
  }
  ShortenTexts(*result);
  if (!result->filesystems) return result;
  // These become paths on the host, so they are not the guest's to choose.
  for (ImageFilesystem& one : *result->filesystems) {
    const bool is_root = one.role == FilesystemRole::kRoot;
    one.archive = is_root ? kArchiveFile : Cat("filesystem-", one.id, ".tar");
    one.listing = is_root ? kListingFile : Cat("filesystem-", one.id, ".jsonl");
  }
  return result;
}

}  // namespace blastcell::firmware
