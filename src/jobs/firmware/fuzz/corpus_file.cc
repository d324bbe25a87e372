#include "jobs/firmware/fuzz/corpus_file.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/text_file.h"
#include "codec/codec.h"
#include "jobs/firmware/fuzz/input.h"

namespace blastcell::firmware {
namespace {

struct CorpusLine {
  std::string case_;
  std::string input_base64;
};
BOOST_DESCRIBE_STRUCT(CorpusLine, (), (case_, input_base64))

Expected<SavedInput> ReadCorpusLine(const std::string& text) {
  const CorpusLine line = TRY(codec::Decode<CorpusLine>(text, "line"));
  std::string input = TRY(FromBase64(line.input_base64));
  if (input.size() > kMaxInputBytes) {
    return Fail(Fault::kBadInput, "its input is past the limit of ", FormatSize(kMaxInputBytes));
  }
  return SavedInput{line.case_, std::move(input)};
}

}  // namespace

Expected<std::vector<SavedInput>> ParseCorpus(std::string_view bytes, const std::string& name) {
  const Expected<std::string> text = NormalizeText(bytes);
  if (!text) return Within(name, text.error());
  std::vector<SavedInput> inputs;
  int number = 0;
  for (const std::string& line : Split(*text, '\n')) {
    ++number;
    if (Trim(line).empty()) continue;
    Expected<SavedInput> input = ReadCorpusLine(line);
    if (!input) return Fail(Fault::kBadInput, name, ":", number, ": ", input.error().message);
    inputs.push_back(std::move(*input));
  }
  return inputs;
}

std::string FormatCorpus(const std::vector<SavedInput>& inputs) {
  std::string text;
  for (const SavedInput& one : inputs) {
    text += codec::Encode(CorpusLine{ValidUtf8(one.case_name), Base64(one.input)}) + '\n';
  }
  return text;
}

}  // namespace blastcell::firmware
