#!/bin/bash
# Stands in for an init system and a login after `detonate --reboot`. It uses few programs, since
# each one shows in the report.
#   run services   starts cron and atd, and stops them until the rest begins
#   run rest       starts what was set up to run at boot or at login since the template was baked
shopt -s nullglob
baked=/usr/lib/startup/baked

if [[ $1 == services ]]; then
  [[ ! -e ${0%/*}/emulators.sh ]] || bash "${0%/*}/emulators.sh"
  for service in cron atd; do
    (echo "$BASHPID" >>/run/held && kill -STOP "$BASHPID" && exec "$service" -f) >/dev/null 2>&1 &
  done
  until [[ $(jobs -p | xargs -I{} cat /proc/{}/stat | grep -c ') T ') == 2 ]]; do :; done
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
    grep -qxF -- "$file" "$baked" && continue
    while IFS= read -r line || [[ $line ]]; do
      [[ $line == "$key="* ]] || continue
      line=${line#*=}
      line=${line#[-@+]}
      as "$account" sh -c "${line//%h/\$HOME}"
    done <"$file"
  done
}

while read -r pid; do kill -CONT "$pid"; done </run/held
[[ ! -x /etc/rc.local ]] || /etc/rc.local &
for file in /etc/rc[2-5].d/S*; do
  grep -qxF -- "$file" "$baked" || "$file" start &
done
start root ExecStart /etc/systemd/system/*.wants/*.service
start user ExecStart /home/user/.config/systemd/user/*.wants/*.service
start user Exec /home/user/.config/autostart/*.desktop /etc/xdg/autostart/*.desktop
as user bash -lic : 2>/dev/null
as root bash -lic : 2>/dev/null
wait
