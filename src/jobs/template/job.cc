#include "jobs/template/job.h"

#include "base/text.h"
#include "engine/templates/built_in.h"
#include "engine/templates/inputs.h"

namespace blastcell::template_job {
namespace {

Expected<templates::Recipe> LoadRecipe(const Options& options, const Path& inputs) {
  if (!options.built_in.empty()) {
    if (!options.refresh || !options.file.empty() || !templates::IsBuiltIn(options.built_in)) {
      return Fail(Fault::kBadInput, "`built_in` goes with `refresh` and no `file`, and is one of ",
                  Join(templates::BuiltInNames(), ", "));
    }
    return templates::Recipe{.name = options.built_in};
  }
  const templates::Node document = TRY(templates::ReadInputDocument(inputs, options.file));
  templates::Recipe recipe = TRY(templates::ParseRecipe(document));
  if (templates::IsBuiltIn(recipe.name)) {
    return templates::Mistake(document.where, recipe.name, " is the name of a built-in template");
  }
  recipe.folder = inputs;
  for (const templates::Line& file : recipe.Files()) TRY(templates::FindInput(inputs, file));
  return recipe;
}

Status Check(const Options& options, const Path& inputs) {
  TRY(LoadRecipe(options, inputs));
  return {};
}

Expected<Report> Run(const Options& options, jobs::Context& context) {
  const templates::Recipe recipe = TRY(LoadRecipe(options, context.inputs));
  const templates::Stage stage =
      TRY(options.refresh ? context.catalog.Refresh(recipe, context.watcher())
                          : context.catalog.Build(recipe, context.watcher()));
  Report report;
  report.Begin("template", report.environment);
  report.environment.kernel = stage.snapshot->lineage.kernel_release;
  report.name = recipe.name;
  report.generation = stage.snapshot->id;
  report.version = stage.version;
  return report;
}

}  // namespace

// It has no digest, since a generation that one named would outlive `template rm`.
jobs::Definition<Options, Report> Job() {
  return {.name = "template",
          .needs_admin = true,  // Its result is what everybody's guests then start from.
          .check = Check,
          .run = Run,
          .search_terms = [](const Report& report, report::SearchTerms& terms) {
            terms.Add(report.name);
          }};
}

}  // namespace blastcell::template_job
