#pragma once
#include "jobs/definition.h"

// Builds a template from a file among the job's inputs (docs/templates.md).
namespace blastcell::template_job {

struct Options {
  std::string file;
  std::string built_in;
  bool refresh = false;

  static void Annotate(codec::Notes<Options>& notes) {
    notes.Name("TemplateOptions");
    notes.HasDefaults();
    notes(&Options::file).About("The name of the template file among the inputs.");
    notes(&Options::built_in).About("In place of `file`: a built-in template to refresh.");
    notes(&Options::refresh).About("Download its packages again, and run every step.");
  }
};
BOOST_DESCRIBE_STRUCT(Options, (), (file, built_in, refresh))

struct Report : model::Envelope {
  model::Environment environment;
  std::string name;
  std::string generation;
  std::string version;

  static void Annotate(codec::Notes<Report>& notes) {
    notes.Name("TemplateReport");
    notes(&Report::created_at).Defaulted();
  }
};
BOOST_DESCRIBE_STRUCT(Report, (model::Envelope), (environment, name, generation, version))

jobs::Definition<Options, Report> Job();

}  // namespace blastcell::template_job
