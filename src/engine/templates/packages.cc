#include "engine/templates/packages.h"

#include "engine/templates/downloads.h"

namespace blastcell::templates {

Status InstallPackages(sandbox::Sandbox& guest, const std::vector<std::string>& names,
                       const std::string& where, Millis timeout, const Watcher& watcher) {
  // dpkg alone is far quicker under emulation; apt knows the order that pre-dependencies need.
  // At fixed addresses (setarch), the emulator need not translate each program anew for every
  // start. Java's and PostgreSQL's packages put links where `base` has left the manual out.
  // Starting py3compile takes seconds, so it runs once for all public modules, without their tests.
  // A container image brings the outcome along (packaging/image/preinstall.sh), which holds for a
  // guest whose files are the ones that it replaced.
  constexpr char kInstall[] = R"(cd /var/tmp/packages
    if [ -d outcome ] && sha256sum --status -c outcome/replaced; then
      echo unpacking what their installation made when the image was built
      xargs -0 rm -rf <outcome/deleted
      tar -C / --numeric-owner --xattrs --xattrs-include='*' -xpf outcome/files.tar.zst
    fi
    dpkg-query -Wf '${db:Status-Status}/${Package}_${Version}_${Architecture}.deb\n' |
      sed -n 's/:/%3a/; s|^installed/|./|p' | xargs rm -f
    set -- ./*.deb
    for section in 1 5 7 8; do mkdir -p /usr/share/man/man$section; done
    export DEBIAN_FRONTEND=noninteractive PATH="$PWD:$PATH"
    printf '%s\n' '#!/bin/sh' 'case $* in */*) exec /usr/bin/py3compile "$@" ;; esac' \
      ": >$PWD/compile" >py3compile
    chmod +x py3compile
    [ ! -e "$1" ] || setarch -R dpkg --force-unsafe-io --force-confold -i "$@" >log 2>&1 ||
      setarch -R apt-get -qq -y -f --allow-downgrades -o Dpkg::Use-Pty=0 install "$@"
    [ ! -e compile ] || /usr/bin/py3compile -X '.*/tests/' /usr/lib/python3/dist-packages >log 2>&1 || :
    cd /; rm -r /var/tmp/packages)";
  const auto debs = DebianPackages(names, watcher.progress);
  if (!debs) return Within(where, debs.error());
  TRY(CopyIn(guest, *debs, "/var/tmp/packages"));
  TRY(RunLine(guest, {kInstall, where}, timeout, watcher));
  return {};
}

}  // namespace blastcell::templates
