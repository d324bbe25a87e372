// blastcell-symbols: makes a symbol table for Volatility 3, in a jail. The request carries a
// kernel's BTF, its /proc/kallsyms and its /proc/version, and the reply is the table as data.
#include <bpf/btf.h>

#include <memory>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "jobs/detonate/helpers/service.h"
#include "jobs/detonate/symbols/types.h"

namespace blastcell::detonate {
namespace {

// BTF leaves out the types of most variables. These are the ones that Volatility's plugins read.
std::string TypeOf(const Types& types, const std::string& symbol) {
  static const std::map<std::string, const char*> kKnown = {
      {"init_task", "task_struct"},
      {"init_mm", "mm_struct"},
      {"init_files", "files_struct"},
      {"init_net", "net"},
      {"init_pid_ns", "pid_namespace"},
      {"modules", "list_head"},
      {"module_kset", "kset*"},
      {"mod_tree", "mod_tree_root"},
      {"net_namespace_list", "list_head"},
      {"tty_drivers", "list_head"},
      {"bpf_kallsyms", "list_head"},
      {"prog_idr", "idr"},
      {"prb", "printk_ringbuffer*"},
      {"log_buf", "char*"},
      {"log_buf_len", "unsigned int"},
      {"iomem_resource", "resource"},
      {"keyboard_notifier_list", "atomic_notifier_head"},
      {"socket_file_ops", "file_operations"},
      {"sockfs_dentry_operations", "dentry_operations"},
      {"ftrace_ops_list", "ftrace_ops*"},
      {"ftrace_list_end", "ftrace_ops"},
      {"ftrace_mod_maps", "list_head"},
      {"ftrace_ops_trampoline_list", "list_head"},
      {"cap_last_cap", "int"},
      {"vmemmap_base", "long unsigned int"},
      {"_text", "char"},
      {"_etext", "char"}};
  if (symbol == "tk_core") return types.EndingIn("timekeeper");  // Its type has no name.
  const auto known = kKnown.find(symbol);
  return known != kKnown.end() ? types.Named(known->second) : types.OfVariable(symbol);
}

// From lines such as "ffffffff81000000 T _text". A module's symbols end in a tab and its name.
Expected<std::string> Symbols(const Types& types, std::string_view listing,
                              const std::string& banner) {
  std::vector<std::string> entries;
  std::set<std::string> seen;
  for (const std::string& line : Split(listing, '\n')) {
    if (line.size() < 20 || line.find('\t') != std::string::npos) continue;
    const std::string name = line.substr(19);
    if (name.starts_with("__pfx_") || !seen.insert(name).second) continue;
    const std::string type = TypeOf(types, name);
    entries.push_back(Cat(Quoted(name), R"(:{"address":)", strtoull(line.c_str(), nullptr, 16),
                          type.empty() ? "" : R"(,"type":)", type));
    if (name == "linux_banner") {
      entries.back() += Cat(R"(,"type":{"kind":"array","count":)", banner.size(), R"(,"subtype":)",
                            types.Named("char"), R"(},"constant_data":")", Base64(banner), '"');
    }
    entries.back() += '}';
  }
  if (!seen.contains("init_task") || !seen.contains("linux_banner")) {
    return Fail(Fault::kLab,
                "the kernel does not list its variables; it needs CONFIG_KALLSYMS_ALL");
  }
  return Join(entries, ",\n");
}

Status Handle(Packet& request) {
  if (request.fds.size() != 3) return Fail(Fault::kLab, "three files belong to the request");
  const std::string raw = TRY(ReadToEnd(request.fds[0].get(), SIZE_MAX));
  const std::string listing = TRY(ReadToEnd(request.fds[1].get(), SIZE_MAX));
  const std::string banner = TRY(ReadToEnd(request.fds[2].get(), 4096)) + '\0';
  const std::unique_ptr<btf, void (*)(btf*)> parsed(btf__new(raw.data(), raw.size()), btf__free);
  if (!parsed) return FailErrno("cannot read the kernel's types");
  const Types types(parsed.get());
  const std::string symbols = TRY(Symbols(types, listing, banner));
  return SendData(
      Cat(R"({"metadata":{"format":"6.2.0","producer":{"name":"blastcell"},"linux":{}},)",
          types.Definitions(), R"(,"symbols":{)", symbols, "}}\n"));
}

}  // namespace
}  // namespace blastcell::detonate

int main() { return blastcell::detonate::Serve(blastcell::detonate::Handle); }
