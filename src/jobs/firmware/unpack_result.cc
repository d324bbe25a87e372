#include "jobs/firmware/unpack_result.h"

#include <boost/mp11/algorithm.hpp>

#include "codec/codec.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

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
  for (const auto list : {&Hints::inits, &Hints::nvram, &Hints::secrets}) {
    notes(list).Size(0, kMaxListItems);
  }
}

device::Pair SplitSetting(const std::string& setting) {
  const size_t equals = setting.find('=');
  return {setting.substr(0, equals), setting.substr(equals + 1)};
}

void UnpackResult::Annotate(codec::Notes<UnpackResult>& notes) {
  const auto bound = [&](auto... lists) { (notes(lists).Size(0, kMaxListItems), ...); };
  bound(&UnpackResult::problems, &UnpackResult::entropy, &UnpackResult::layers,
        &UnpackResult::findings, &UnpackResult::startup, &UnpackResult::components);
}

void UnpackResult::AddTo(Report& report) const {
  if (entropy) report.entropy = entropy;
  if (layers) report.layers = layers;
  if (!rootfs) {
    for (const std::string& problem : problems) report.MarkFailed(problem);
    return;
  }
  for (const std::string& problem : problems) report.MarkIncomplete(problem);
  report.rootfs.emplace(*rootfs);
  report.findings = findings;
  report.startup = startup;
  report.components = components;
}

Expected<UnpackResult> ParseUnpackResult(std::string_view answer) {
  Expected<UnpackResult> result = codec::Decode<UnpackResult>(answer, "the unpacker's result");
  if (!result) return Fail(Fault::kLab, result.error().message);
  if (!result->rootfs && result->problems.empty()) return Fail(Fault::kLab, "the result is empty");
  const bool is_whole = result->entropy && result->layers && result->findings && result->startup &&
                        result->components && result->hints;
  if (result->rootfs && !is_whole) {
    return Fail(Fault::kLab, "the unpacker's result has a root filesystem, but lacks the rest");
  }
  ShortenTexts(*result);
  return result;
}

}  // namespace blastcell::firmware
