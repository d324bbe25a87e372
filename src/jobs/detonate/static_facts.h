#pragma once
#include "jobs/detonate/sample_type.h"

// What is known of a file without running it.
namespace blastcell::detonate {

struct StaticFacts {
  std::string tlsh;
  std::vector<std::string> urls;
  std::vector<std::string> strings;
  std::vector<std::string> libraries;
  std::vector<std::string> imports;
  std::string packer;
  uint64_t left_out = 0;

  void Fields(auto& field) { field(tlsh, urls, strings, libraries, imports, packer, left_out); }
  static void Annotate(codec::Notes<StaticFacts>& notes) {
    notes(&StaticFacts::tlsh).About("Empty for a file that is too short or too uniform.");
    notes(&StaticFacts::libraries).About("Those that an ELF file needs.");
    notes(&StaticFacts::imports).About("The symbols that it takes from them.");
    notes(&StaticFacts::packer).About("UPX, or unknown if its code looks random. Else empty.");
    notes(&StaticFacts::left_out).About("The entries of these lists that are past their limits.");
  }
};
BOOST_DESCRIBE_STRUCT(StaticFacts, (), (tlsh, urls, strings, libraries, imports, packer, left_out))

struct MailHeader {
  std::string name;
  std::string value;
};
BOOST_DESCRIBE_STRUCT(MailHeader, (), (name, value))

// A macro, or a script of a page or a PDF file.
struct DocumentScript {
  std::string name;
  std::string language;
  std::string text;
  bool needs_windows = false;
};
BOOST_DESCRIBE_STRUCT(DocumentScript, (), (name, language, text, needs_windows))

struct Document {
  std::string path;
  SampleType type = SampleType::kEml;
  std::vector<MailHeader> headers;
  std::vector<std::string> links;
  std::vector<DocumentScript> scripts;
  std::vector<std::string> actions;
  std::vector<std::string> embedded;
  uint64_t left_out = 0;

  static void Annotate(codec::Notes<Document>& notes) {
    notes.About("A mail, a web page, a PDF file or an office document.");
    notes(&Document::actions).About("What else it does by itself.");
    notes(&Document::embedded).About("The names of its attachments or embedded files.");
    notes(&Document::left_out).About("The entries of these lists that are past their limits.");
  }
};
BOOST_DESCRIBE_STRUCT(Document, (),
                      (path, type, headers, links, scripts, actions, embedded, left_out))

}  // namespace blastcell::detonate
