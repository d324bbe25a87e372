// Builds the template file that the option `file` names among the inputs.
#include "base/json.h"
#include "engine/templates/built_in.h"
#include "engine/templates/inputs.h"
#include "jobs/job.h"
#include "jobs/known_options.h"

namespace blastcell::api {
namespace {

Expected<templates::Recipe> Load(const Json& options, const Path& inputs) {
  TRY(jobs::CheckOptions("template", options));
  const templates::Node document = TRY(templates::ReadInputDocument(inputs, Text(options, "file")));
  templates::Recipe recipe = TRY(templates::ParseRecipe(document, true));
  if (templates::IsBuiltIn(recipe.name)) {
    return templates::Mistake(document.where, recipe.name, " is the name of a built-in template");
  }
  recipe.folder = inputs;
  for (const templates::Line& file : recipe.Files()) TRY(templates::FindInput(inputs, file));
  return recipe;
}

Expected<Json> Run(jobs::Context& context) {
  const templates::Recipe recipe = TRY(Load(context.options, context.inputs));
  const templates::Watcher watcher{context.progress,
                                   [&] { return context.request() == model::Request::kCancel; }};
  const templates::Stage stage = TRY(context.catalog.Build(recipe, watcher));
  // The generation is not under `environment`, where it would outlive `template rm`.
  return Json{{"schema", "blastcell/template/1"},
              {"kind", "template"},
              {"status", "complete"},
              {"problems", Json::array()},
              {"environment", {{"kernel", stage.snapshot->lineage.kernel_release}}},
              {"name", recipe.name},
              {"generation", stage.snapshot->id},
              {"version", stage.version}};
}

}  // namespace

jobs::Kind TemplateKind() {
  return {"template",
          [](const Json& options, const Path& inputs) {
            return Load(options, inputs).map([](const templates::Recipe&) {});
          },
          Run};
}

}  // namespace blastcell::api
