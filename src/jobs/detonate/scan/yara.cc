#include <yara.h>

#include <memory>

#include "base/text.h"
#include "base/text_file.h"
#include "jobs/detonate/scan/tasks.h"

namespace blastcell::detonate {
namespace {

constexpr int kSecondsForOneFile = 120;
constexpr size_t kMaxStrings = 8;

// Lives as long as the process.
struct Yara {
  YR_COMPILER* compiler = nullptr;
  YR_RULES* rules = nullptr;
  std::string mistake;
};

void NoteMistake(int level, const char*, int line, const YR_RULE*, const char* message,
                 void* data) {
  std::string& mistake = static_cast<Yara*>(data)->mistake;
  if (level == YARA_ERROR_LEVEL_ERROR && mistake.empty())
    mistake = Cat("line ", line, ": ", message);
}

// Every file of the folder is loaded anyway, and the jail could not open another.
const char* Include(const char* path, const char*, const char*, void*) {
  return SendMessage(YaraInclude{path}) ? "" : nullptr;
}

std::string Preview(std::string_view text, size_t bytes) {
  return Cat(text.substr(0, bytes), text.size() > bytes ? "..." : "");
}

int Report(YR_SCAN_CONTEXT* context, int event, void* subject, void*) {
  if (event != CALLBACK_MSG_RULE_MATCHING) return CALLBACK_CONTINUE;
  auto* rule = static_cast<YR_RULE*>(subject);
  YaraMatch match{.rule = rule->identifier};
  YR_META* meta = nullptr;
  yr_rule_metas_foreach(rule, meta) {
    const std::string key = Lower(meta->identifier);
    const std::string value =
        meta->type == META_TYPE_STRING ? Preview(meta->string, 300) : Cat(meta->integer);
    if (key == "description") match.description = value;
    if (key == "severity" || (key == "score" && match.severity.empty()))
      match.severity = Lower(value);
    if (key == "author") match.author = value;
  }
  YR_STRING* string = nullptr;
  yr_rule_strings_foreach(rule, string) {
    const YR_MATCH* found = context->matches[string->idx].head;
    if (found == nullptr) continue;
    if (match.strings.size() == kMaxStrings) match.strings.emplace_back("...");
    if (match.strings.size() > kMaxStrings) continue;
    const std::string_view bytes(reinterpret_cast<const char*>(found->data), found->data_length);
    match.strings.push_back(Cat(string->identifier, " = ", Printable(Preview(bytes, 80))));
  }
  return SendMessage(match) ? CALLBACK_CONTINUE : CALLBACK_ERROR;
}

Status AddRules(Yara& yara, const std::string& name, int file) {
  if (yara.compiler == nullptr) {
    if (yr_initialize() != ERROR_SUCCESS || yr_compiler_create(&yara.compiler) != ERROR_SUCCESS) {
      return Fail(Fault::kLab, "cannot start YARA");
    }
    yr_compiler_set_callback(yara.compiler, NoteMistake, &yara);
    yr_compiler_set_include_callback(
        yara.compiler, Include, [](const char*, void*) {}, nullptr);
    // Widely shared rules refer to these.
    for (const char* variable : {"filename", "filepath", "extension", "filetype", "owner"}) {
      yr_compiler_define_string_variable(yara.compiler, variable, "");
    }
  }
  const std::string bytes = TRY(ReadToEnd(file, 64 << 20));
  const std::string text = TRY(NormalizeRules(bytes));
  if (yr_compiler_add_string(yara.compiler, text.c_str(), name.c_str()) == 0) return {};
  return Fail(Fault::kBadInput, yara.mistake);
}

// As the scanners that brought in `filetype` call them.
const char* FileTypeOf(int file) {
  std::string head(4, '\0');
  if (!ReadAt(file, head, 0)) return "";
  for (const auto& [magic, type] : {std::pair{"\177ELF", "ELF"},
                                    {"MZ", "EXE"},
                                    {"PK\3\4", "ZIP"},
                                    {"%PDF", "PDF"},
                                    {"<?ph", "PHP"},
                                    {"Rar!", "RAR"}}) {
    if (head.starts_with(magic)) return type;
  }
  return "";
}

Status Scan(Yara& yara, const Path& path, int file) {
  if (yara.rules == nullptr && yr_compiler_get_rules(yara.compiler, &yara.rules) != ERROR_SUCCESS) {
    return Fail(Fault::kLab, "cannot compile the rules");
  }
  yr_rules_define_string_variable(yara.rules, "filepath", path.c_str());
  yr_rules_define_string_variable(yara.rules, "filename", path.filename().c_str());
  yr_rules_define_string_variable(yara.rules, "extension",
                                  Lower(path.extension().native()).c_str());
  yr_rules_define_string_variable(yara.rules, "filetype", FileTypeOf(file));
  const int code = yr_rules_scan_fd(yara.rules, file, SCAN_FLAGS_REPORT_RULES_MATCHING, Report,
                                    nullptr, kSecondsForOneFile);
  if (code == ERROR_SUCCESS) return {};
  return Fail(Fault::kLab,
              code == ERROR_SCAN_TIMEOUT ? "it took too long" : Cat("YARA error ", code));
}

}  // namespace

ScanTask YaraTask() {
  return [yara = std::make_shared<Yara>()](const ScanRequest& request, int file) {
    return request.is_rules ? AddRules(*yara, request.name, file) : Scan(*yara, request.name, file);
  };
}

}  // namespace blastcell::detonate
