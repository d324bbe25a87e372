#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

struct btf;

namespace blastcell::detonate {

// A kernel's BTF in the terms of Volatility 3's symbol tables (ISF 6.2). All results are JSON text.
class Types {
 public:
  explicit Types(const btf* types);

  // The members "base_types", "user_types" and "enums".
  [[nodiscard]] std::string Definitions() const;
  // The type that C spells as "task_struct", "int" or "printk_ringbuffer*". Empty if there is none.
  [[nodiscard]] std::string Named(std::string_view spelling) const;
  [[nodiscard]] std::string OfVariable(const std::string& name) const;  // BTF has only a few.
  // The first structure whose last member has this name.
  [[nodiscard]] std::string EndingIn(std::string_view member) const;

 private:
  [[nodiscard]] std::string Reference(uint32_t id, int depth = 0) const;
  [[nodiscard]] std::string Fields(uint32_t id) const;
  [[nodiscard]] std::string Constants(uint32_t id) const;
  void Name(uint32_t id, const std::string& name);

  const btf* types_;
  std::vector<std::string> names_;  // By id, and unique. Empty for a type that needs no definition.
  std::map<std::string, uint32_t, std::less<>> ids_;
  std::map<std::string, uint32_t> variables_;
};

// A JSON string of a C name. Any other byte becomes an underscore.
std::string Quoted(std::string_view name);

}  // namespace blastcell::detonate
