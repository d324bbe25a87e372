#include "jobs/detonate/symbols/types.h"

#include <bpf/btf.h>

#include <span>

#include "base/text.h"

namespace blastcell::detonate {
namespace {

constexpr int kMaxDepth = 32;
constexpr char kVoid[] = R"({"kind":"base","name":"void"})";

std::string NameAt(const btf* types, uint32_t offset) {
  const char* name = btf__name_by_offset(types, offset);
  return name == nullptr ? "" : name;
}

std::string Pointer(const std::string& target) {
  return Cat(R"({"kind":"pointer","subtype":)", target, '}');
}

std::string BaseType(std::string_view name, uint32_t size, bool is_signed, const char* kind) {
  return Cat(Quoted(name), R"(:{"size":)", size, R"(,"signed":)", is_signed ? "true" : "false",
             R"(,"kind":")", kind, R"(","endian":"little"})");
}

std::string BaseTypeOf(const std::string& name, const btf_type* type) {
  if (!btf_is_int(type)) return BaseType(name, type->size, true, "float");
  const uint8_t encoding = btf_int_encoding(type);
  const char* kind = (encoding & BTF_INT_BOOL) != 0 ? "bool"
                     : name.ends_with("char")       ? "char"
                                                    : "int";
  return BaseType(name, type->size, (encoding & BTF_INT_SIGNED) != 0, kind);
}

const char* EnumBase(uint32_t size) {
  return size == 1   ? "unsigned char"
         : size == 2 ? "short unsigned int"
         : size == 4 ? "unsigned int"
                     : "long unsigned int";
}

}  // namespace

std::string Quoted(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) text += c >= ' ' && c <= '~' && c != '"' && c != '\\' ? c : '_';
  return text + '"';
}

Types::Types(const btf* types) : types_(types), names_(btf__type_cnt(types)) {
  const auto is_defined = [](const btf_type* type) {
    return type != nullptr && (btf_is_composite(type) || btf_is_any_enum(type) ||
                               btf_is_int(type) || btf_is_float(type));
  };
  for (uint32_t id = 1; id < names_.size(); ++id) {
    const btf_type* type = btf__type_by_id(types, id);
    const std::string name = NameAt(types, type->name_off);
    if (btf_is_var(type)) variables_[name] = type->type;
    if (is_defined(type) && !name.empty()) Name(id, name);
  }
  // A structure without a name goes by that of its typedef, as in dwarf2json's tables.
  for (uint32_t id = 1; id < names_.size(); ++id) {
    const btf_type* type = btf__type_by_id(types, id);
    if (btf_is_typedef(type) && is_defined(btf__type_by_id(types, type->type)) &&
        names_[type->type].empty()) {
      Name(type->type, NameAt(types, type->name_off));
    }
  }
  for (uint32_t id = 1; id < names_.size(); ++id) {
    if (is_defined(btf__type_by_id(types, id)) && names_[id].empty()) Name(id, Cat("unnamed_", id));
  }
}

void Types::Name(uint32_t id, const std::string& name) {
  names_[id] = ids_.contains(name) ? Cat(name, '_', id) : name;
  ids_[names_[id]] = id;
}

std::string Types::Reference(uint32_t id, int depth) const {
  const btf_type* type = btf__type_by_id(types_, id);
  if (id == 0 || type == nullptr || depth > kMaxDepth) return kVoid;
  if (btf_is_mod(type) || btf_is_typedef(type)) return Reference(type->type, depth + 1);
  if (btf_is_ptr(type)) return Pointer(Reference(type->type, depth + 1));
  if (btf_is_func_proto(type)) return R"({"kind":"function"})";
  if (btf_is_array(type)) {
    return Cat(R"({"kind":"array","count":)", btf_array(type)->nelems, R"(,"subtype":)",
               Reference(btf_array(type)->type, depth + 1), '}');
  }
  if (btf_is_fwd(type)) {
    const auto defined = ids_.find(NameAt(types_, type->name_off));
    return defined == ids_.end() ? kVoid : Reference(defined->second, depth + 1);
  }
  if (names_[id].empty()) return kVoid;
  const char* kind = btf_is_struct(type)     ? "struct"
                     : btf_is_union(type)    ? "union"
                     : btf_is_any_enum(type) ? "enum"
                                             : "base";
  return Cat(R"({"kind":")", kind, R"(","name":)", Quoted(names_[id]), '}');
}

std::string Types::Fields(uint32_t id) const {
  const btf_type* type = btf__type_by_id(types_, id);
  std::vector<std::string> fields;
  for (uint32_t n = 0; n < btf_vlen(type); ++n) {
    const btf_member& member = btf_members(type)[n];
    const std::string name = NameAt(types_, member.name_off);
    const uint32_t bit = btf_member_bit_offset(type, n);
    const uint32_t bits = btf_member_bitfield_size(type, n);
    std::string reference = Reference(member.type);
    uint64_t offset = bit / 8;
    if (bits != 0) {
      if (name.empty()) continue;
      const int64_t unit = std::max<int64_t>(btf__resolve_size(types_, member.type), 1);
      offset = offset / unit * unit;
      reference = Cat(R"({"kind":"bitfield","bit_position":)", bit - offset * 8,
                      R"(,"bit_length":)", bits, R"(,"type":)", reference, '}');
    }
    fields.push_back(Cat(Quoted(name.empty() ? Cat("unnamed_field_", n) : name), R"(:{"offset":)",
                         offset, name.empty() ? R"(,"anonymous":true)" : "", R"(,"type":)",
                         reference, '}'));
  }
  return Join(fields, ",");
}

std::string Types::Constants(uint32_t id) const {
  const btf_type* type = btf__type_by_id(types_, id);
  std::vector<std::string> constants;
  for (uint32_t n = 0; n < btf_vlen(type); ++n) {
    const bool wide = btf_is_enum64(type);
    const uint32_t name = wide ? btf_enum64(type)[n].name_off : btf_enum(type)[n].name_off;
    const std::string value =
        wide ? Cat(btf_enum64_value(&btf_enum64(type)[n])) : Cat(btf_enum(type)[n].val);
    constants.push_back(Cat(Quoted(NameAt(types_, name)), ':', value));
  }
  return Join(constants, ",");
}

std::string Types::Definitions() const {
  std::vector<std::string> bases = {BaseType("void", 0, false, "void"),
                                    BaseType("pointer", 8, false, "int")};
  std::vector<std::string> structures;
  std::vector<std::string> enums;
  for (const auto& [name, id] : ids_) {
    const btf_type* type = btf__type_by_id(types_, id);
    if (btf_is_composite(type)) {
      structures.push_back(Cat(Quoted(name), R"(:{"kind":")",
                               btf_is_union(type) ? "union" : "struct", R"(","size":)", type->size,
                               R"(,"fields":{)", Fields(id), "}}"));
    } else if (btf_is_any_enum(type)) {
      enums.push_back(Cat(Quoted(name), R"(:{"size":)", type->size, R"(,"base":")",
                          EnumBase(type->size), R"(","constants":{)", Constants(id), "}}"));
    } else {
      bases.push_back(BaseTypeOf(name, type));
    }
  }
  return Cat(R"("base_types":{)", Join(bases, ",\n"), R"(},"user_types":{)",
             Join(structures, ",\n"), R"(},"enums":{)", Join(enums, ",\n"), '}');
}

std::string Types::Named(std::string_view spelling) const {
  const bool is_pointer = spelling.ends_with('*');
  const auto found = ids_.find(spelling.substr(0, spelling.size() - (is_pointer ? 1 : 0)));
  if (found == ids_.end()) return "";
  return is_pointer ? Pointer(Reference(found->second)) : Reference(found->second);
}

std::string Types::EndingIn(std::string_view member) const {
  for (uint32_t id = 1; id < names_.size(); ++id) {
    const btf_type* type = btf__type_by_id(types_, id);
    if (btf_is_struct(type) && btf_vlen(type) > 0 &&
        NameAt(types_, btf_members(type)[btf_vlen(type) - 1].name_off) == member) {
      return Reference(id);
    }
  }
  return "";
}

std::string Types::OfVariable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? "" : Reference(found->second);
}

}  // namespace blastcell::detonate
