#include "engine/templates/recipe.h"

#include <algorithm>

#include "base/text.h"
#include "engine/network/internet.h"

namespace blastcell::templates {
namespace {

constexpr size_t kMaxSteps = 100;

// Letters and digits, and after the first also those of `more`.
bool IsWord(std::string_view text, std::string_view more) {
  const auto plain = [](unsigned char c) { return c < 128 && isalnum(c) != 0; };
  return !text.empty() && plain(text[0]) && std::ranges::all_of(text, [&](char c) {
    return plain(c) || more.find(c) != std::string::npos;
  });
}

void ReadSource(Fields& fields, Recipe& recipe) {
  if (const Line parent = fields.Text("template"))
    recipe.parent = {Lower(parent.text), parent.where};
  recipe.kernel = fields.Text("kernel");
  if (recipe.kernel && !recipe.HasKernelFile() && !IsWord(recipe.kernel.text, "+-.")) {
    fields.Refuse(recipe.kernel.where, "is not the name of a Debian package");
  }
  const Line rootfs = fields.Text("rootfs");
  const Line image = fields.Text("image");
  if (rootfs && image) fields.Refuse(image.where, "give `rootfs` or `image`, not both");
  recipe.is_image = static_cast<bool>(image);
  recipe.archive = image ? image : rootfs;
  if (const Line into = fields.Text("into")) {
    if (!recipe.archive) fields.Refuse(into.where, "needs `rootfs` or `image`");
    if (!into.text.starts_with('/')) fields.Refuse(into.where, "must be an absolute path");
    if (Path(into.text).lexically_normal() != "/") recipe.into = into.text;
  }
}

void ReadContent(Fields& fields, Recipe& recipe) {
  std::vector<Line> packages = fields.Texts("packages");
  for (Line& package : packages) {
    const std::string_view text = Trim(package.text);
    const size_t name = std::min(text.find('='), text.size());
    package.text = Cat(Lower(text.substr(0, name)), text.substr(name));
    // To apt, a last "-" means removal.
    if (!IsWord(package.text, "+-.=:~") || package.text.ends_with('-')) {
      fields.Refuse(package.where, Cat("`", Printable(package.text),
                                       "` is not one Debian package, as NAME or NAME=VERSION"));
    }
    if (recipe.archive && recipe.into.empty()) {
      fields.Refuse(package.where, "Debian 12 packages cannot go on another root; use `into`");
    }
  }
  if (!packages.empty()) recipe.packages.push_back(std::move(packages));

  for (const auto& [source, target] : fields.Pairs("copy")) {
    if (source.empty()) fields.Refuse(target.where, "the source is empty");
    if (!target.text.starts_with('/')) fields.Refuse(target.where, "must be an absolute path");
    recipe.copies.push_back({{source, target.where}, target.text});
  }
  for (const auto& [name, value] : fields.Pairs("env")) {
    if (name.empty() || !IsWord("x" + name, "_")) fields.Refuse(value.where, "is not a name");
    recipe.env.push_back(Cat(name, "=", value.text));
  }
  recipe.setup = fields.Texts("setup");
  if (recipe.setup.size() + recipe.copies.size() > kMaxSteps) {
    fields.Refuse((recipe.setup.empty() ? recipe.copies.back().source : recipe.setup.back()).where,
                  Cat("at most ", kMaxSteps, " copies and commands"));
  }
  for (const Line& host : fields.Texts("allow")) {
    const Status valid = network::Validate({.allow = {host.text}});
    if (!valid) fields.Refuse(host.where, valid.error().message);
    recipe.allow.push_back(host.text);
  }
}

}  // namespace

bool Recipe::HasKernelFile() const {
  return kernel && (!kernel.text.starts_with("linux-image-") || kernel.text.ends_with(".deb"));
}

std::vector<Line> Recipe::Files() const {
  std::vector<Line> files;
  if (HasKernelFile()) files.push_back(kernel);
  if (archive) files.push_back(archive);
  for (const Copy& copy : copies) files.push_back(copy.source);
  return files;
}

Status CheckTemplateName(std::string_view name) {
  if (name.size() <= 64 && IsWord(name, "._-")) return {};
  return Fail(Fault::kBadInput,
              "a template's name has up to 64 letters, digits, dots, dashes and underscores");
}

Expected<Recipe> ParseRecipe(const Node& table) {
  Fields fields(table);
  const Line name = fields.Text("name");
  if (!name) fields.Refuse(table.where, "`name` is missing");
  if (const Status valid = CheckTemplateName(name.text); !valid)
    fields.Refuse(name.where, valid.error().message);
  const Line description = fields.Text("description");
  if (description.text.size() > kMaxDescriptionBytes) {
    fields.Refuse(description.where, Cat("at most ", kMaxDescriptionBytes, " bytes"));
  }
  Recipe recipe = TRY(ParseUnnamedRecipe(fields, table.where));
  recipe.name = Lower(name.text);
  recipe.description = Trim(description.text);
  return recipe;
}

Expected<Recipe> ParseUnnamedRecipe(Fields& fields, const std::string& where) {
  Recipe recipe;
  recipe.parent.where = where;
  ReadSource(fields, recipe);
  if (const Line board = fields.Text("board")) {
    recipe.board = Lower(board.text);
    if (recipe.board != "q35") fields.Refuse(board.where, "the only other board is \"q35\"");
  }
  recipe.uptime = std::chrono::seconds(fields.Integer("uptime", 0, 1, 90 * 86400));
  recipe.cpus = fields.Integer("cpus", 0, 1, 32);
  recipe.memory_mb = fields.Mebibytes("memory", 256, 64 << 10);
  recipe.disk_mb = fields.Mebibytes("disk", 2 << 10, 256 << 10);
  if (const Node* disk = fields.Find("disk")) recipe.disk_where = disk->where;
  ReadContent(fields, recipe);
  recipe.start = fields.Text("start");
  recipe.ready = fields.Text("ready");
  recipe.warmup = fields.Texts("warmup");
  recipe.version = fields.Text("version");
  recipe.timeout = std::chrono::seconds(fields.Integer("timeout", 1800, 1, 86400));
  recipe.ready_timeout = std::chrono::seconds(fields.Integer("ready_timeout", 300, 1, 86400));
  TRY(fields.Finish());
  return recipe;
}

}  // namespace blastcell::templates
