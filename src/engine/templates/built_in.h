#pragma once
#include <string>
#include <vector>

#include "engine/templates/cache.h"
#include "engine/templates/recipe.h"

// The templates that ship with blastcell: `base`, and one for each libexec/templates/NAME.toml.
namespace blastcell::templates {

inline constexpr char kBase[] = "base";

const std::vector<std::string>& BuiltInNames();
bool IsBuiltIn(const std::string& name);
Expected<Recipe> BuiltInRecipe(const std::string& name);  // Any but `base`, which has none.
Expected<std::string> BuiltInDescription(const std::string& name);
// Changes whenever a release changes what the template is made from, the agent included.
Expected<std::string> BuiltInStamp(const std::string& name);

// Fills the download cache with all that a build needs, also for its built-in ancestors, and
// returns those folders of it.
Expected<std::vector<Path>> Fetch(const Recipe& recipe, const Progress& progress,
                                  Renew renew = Renew::kNo);
Expected<std::vector<Path>> FetchBuiltIn(const std::string& name, const Progress& progress,
                                         Renew renew = Renew::kNo);

}  // namespace blastcell::templates
