#include "jobs/detonate/sample.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "jobs/detonate/helpers/client.h"
#include "jobs/detonate/options.h"

namespace blastcell::detonate {
namespace {

Status AddHashes(Sample& sample, int file) {
  Hasher md5(Hasher::Kind::kMd5);
  Hasher sha1(Hasher::Kind::kSha1);
  Hasher sha256;
  TRY(Pump(SourceFrom(file), [&](std::string_view bytes) -> Status {
    for (Hasher* hasher : {&md5, &sha1, &sha256}) hasher->Add(bytes);
    return {};
  }));
  sample.md5 = md5.Finish();
  sample.sha1 = sha1.Finish();
  sample.runnable_sha256 = sample.sha256 = sha256.Finish();
  return {};
}

Status TakeAdjusted(Sample& sample, Helper& helper) {
  sample.runnable = TRY(MemoryFile(""));
  Hasher hasher;
  TRY(helper.ReadData(2 * kMaxSampleBytes, [&](std::string_view bytes) {
    hasher.Add(bytes);
    return WriteAll(sample.runnable.get(), bytes);
  }));
  sample.runnable_sha256 = hasher.Finish();
  return {};
}

Expected<StaticFacts> ReadFacts(Helper& helper) {
  std::optional<StaticFacts> facts = TRY(helper.Next<StaticFacts>());
  if (!facts) return Fail(Fault::kLab, "a jailed helper did not say what the file holds");
  for (auto* list : {&facts->urls, &facts->strings, &facts->libraries, &facts->imports}) {
    for (std::string& text : *list) text = ValidUtf8(text);
  }
  facts->tlsh = ValidUtf8(facts->tlsh);
  facts->packer = ValidUtf8(facts->packer);
  return std::move(*facts);
}

}  // namespace

Status CheckSampleSize(uint64_t size) {
  if (size == 0) return Fail(Fault::kBadInput, "the sample is empty");
  if (size <= kMaxSampleBytes) return {};
  return Fail(Fault::kBadInput, "the sample is too large: it has ", FormatSize(size),
              ", and the limit is ", FormatSize(kMaxSampleBytes));
}

Expected<Sample> Sample::Examine(const Path& path, std::string name) {
  Sample sample{.name = std::move(name), .path = path};
  sample.runnable = TRY(OpenFile(path, O_RDONLY));
  const Fd theirs = TRY(OpenFile(path, O_RDONLY));
  sample.size = lseek(theirs.get(), 0, SEEK_END);
  sample.identity = {SampleType::kOther, "empty", Content::kPassive};
  TRY(AddHashes(sample, sample.runnable.get()));
  if (sample.size == 0) return sample;
  Helper helper = TRY(Helper::Start("examine", "identify"));
  TRY(helper.Ask(sample.name, std::array{theirs.get()}));
  sample.facts = TRY(ReadFacts(helper));
  std::optional<Identity> identity = TRY(helper.Next<Identity>());
  if (!identity) return Fail(Fault::kLab, "a jailed helper did not say what the file is");
  sample.identity = std::move(*identity);
  if (!sample.identity.adjustments.empty()) TRY(TakeAdjusted(sample, helper));
  return sample;
}

Status CheckSampleIn(const Path& inputs) {
  struct stat info {};
  if (stat((inputs / kSampleInput).c_str(), &info) != 0 || !S_ISREG(info.st_mode)) {
    return Fail(Fault::kBadInput, "the job needs an input file named '", kSampleInput, "'");
  }
  return CheckSampleSize(info.st_size);
}

Expected<Sample> Sample::Load(const Path& inputs, std::string name) {
  TRY(CheckSampleIn(inputs));
  Sample sample = TRY(Examine(inputs / kSampleInput, std::move(name)));
  sample.dependencies = inputs / kDependenciesInput;
  return sample;
}

SampleInfo Sample::Info() const {
  SampleInfo info{.name = ValidUtf8(name),
                  .size = size,
                  .md5 = md5,
                  .sha1 = sha1,
                  .sha256 = sha256,
                  .type = identity.type,
                  .adjustments = identity.adjustments};
  if (!identity.arch.empty()) info.arch = ValidUtf8(identity.arch);
  if (!identity.language.empty()) info.language = ValidUtf8(identity.language);
  if (!identity.description.empty()) info.description = ValidUtf8(identity.description);
  return info;
}

}  // namespace blastcell::detonate
