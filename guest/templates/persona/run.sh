#!/bin/bash
# Stands in for an init system and a login after `detonate --reboot`. It uses few programs, since
# each one shows in the report.
#   run services   starts cron and atd
#   run rest       starts what was set up to run at boot or at login since the template was baked
shopt -s nullglob
baked=$(</usr/lib/startup/baked)

if [[ $1 == services ]]; then
  [[ ! -e ${0%/*}/emulators.sh ]] || bash "${0%/*}/emulators.sh"
  : >/run/crond.reboot # Leaves the @reboot jobs to the rest, which is traced.
  cron && atd
  exit
fi

# as ACCOUNT COMMAND...
as() {
  local account=$1 home=/home/$1
  shift
  [[ $account != root ]] || home=/root
  HOME=$home USER=$account setpriv --reuid "$account" --regid "$account" --init-groups "$@" &
}

# start ACCOUNT KEY FILE...: runs what KEY names in each unit or desktop file that is new.
start() {
  local account=$1 key=$2 file line
  shift 2
  for file; do
    [[ $baked != *"$file"* ]] || continue
    while IFS= read -r line || [[ $line ]]; do
      [[ $line == "$key="* ]] || continue
      line=${line#*=}
      line=${line#[-@+]}
      as "$account" sh -c "${line//%h/\$HOME}"
    done <"$file"
  done
}

for file in /var/spool/cron/crontabs/*; do
  while read -r when line; do
    [[ $when != @reboot ]] || as "${file##*/}" sh -c "$line"
  done <"$file"
done
for file in /etc/crontab /etc/cron.d/*; do
  while read -r when account line; do
    [[ $when != @reboot ]] || as "$account" sh -c "$line"
  done <"$file"
done
if [[ -x /etc/rc.local ]]; then /etc/rc.local & fi
for file in /etc/rc[2-5].d/S*; do
  if [[ $baked != *"$file"* ]]; then "$file" start & fi
done
start root ExecStart /etc/systemd/system/*.wants/*.service
start user ExecStart /home/user/.config/systemd/user/*.wants/*.service
start user Exec /home/user/.config/autostart/*.desktop /etc/xdg/autostart/*.desktop
as user bash -lic : 2>/dev/null
as root bash -lic : 2>/dev/null
wait
