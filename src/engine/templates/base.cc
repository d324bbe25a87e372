#include "engine/templates/base.h"

#include "base/install.h"
#include "engine/templates/downloads.h"

namespace blastcell::templates {

Expected<sandbox::Platform> ChoosePlatform(sandbox::Lab& lab, const Progress& progress) {
  auto known = lab.ChoosePlatform({});
  if (known || known.error().fault != Fault::kConflict) return known;
  const Path kernel = TRY(DebianKernel(kBaseKernel, progress));
  return lab.ChoosePlatform(kernel / "vmlinux");
}

Expected<std::string> AddInitrd(const BuildContext& context, const Modules& modules) {
  const std::string agent = TRY(ReadFile(Libexec("blastcell-agent")));
  const TempFolder folder = TRY(TempFolder::Create(context.scratch));
  TRY(WriteFile(folder.path() / "initrd", MakeInitrd(agent, modules)));
  return context.snapshots.AddFile(folder.path() / "initrd");
}

Expected<Bootable> PrepareBase(const BuildContext& context, const Progress& progress) {
  TRY(ChoosePlatform(context.lab, progress));
  const Path kernel = TRY(DebianKernel(kBaseKernel, progress));
  const Path root = TRY(BaseRoot(progress));
  const Modules modules = TRY(ReadModules(kernel / "boot"));
  Bootable base;
  base.lineage.template_name = "base";
  base.lineage.kernel = TRY(context.snapshots.AddFile(kernel / "vmlinux"));
  base.lineage.initrd = TRY(AddInitrd(context, modules));
  base.lineage.kernel_release = TRY(ReadFile(kernel / "release"));
  base.disk = TRY(image::Image::FromRaw(root / "root.ext4", context.snapshots.layer_folder()));
  return base;
}

const std::vector<std::string>& WarmUpCommands() {
  static const std::vector<std::string> commands = {
      "cd /usr/bin; cat sh cat ls cp mv rm mkdir chmod touch id uname env sleep echo true head "
      "tail grep sed mawk tar gzip base64 ps crontab date dirname basename >/dev/null",
      "python3 -c 'import json, os, re, socket, subprocess'",
      "curl --version >/dev/null; wget --version >/dev/null; ls -l /tmp /home/user >/dev/null",
      "cat /etc/ssl/certs/ca-certificates.crt /etc/hosts /etc/resolv.conf /etc/passwd >/dev/null",
  };
  return commands;
}

}  // namespace blastcell::templates
