#!/bin/bash
# Stands in for systemd, so that work handed to a service really runs. A timer fires at once.
shopt -s nullglob
words=() now=
units=/etc/systemd/system
folders=("$units" /run/systemd/system /usr/lib/systemd/system)
for word; do
  case $word in
    --user) units=$HOME/.config/systemd/user && folders=("$units" /etc/systemd/user) ;;
    --now) now=yes ;;
    -*) ;;
    *) words+=("$word") ;;
  esac
done
verb=${words[0]:-list-units}

fail() {
  echo "Failed to $verb $name: $1" >&2
  exit "$2"
}

# locate UNIT: sets `name` and `file`.
locate() {
  local folder
  name=${1##*/} file=$1
  [[ $name == *.* ]] || name+=.service
  [[ $file != /* ]] || return 0
  for folder in "${folders[@]}"; do
    file=$folder/$name
    [[ ! -f $file ]] || return 0
  done
  fail "Unit $name not found." 5
}

# read_key KEY: sets `values` to what the unit's file gives it.
read_key() {
  local line
  values=()
  while IFS= read -r line || [[ $line ]]; do
    [[ ! ${line%$'\r'} =~ ^[[:space:]]*$1[[:space:]]*=[-@+!]*(.*) ]] || values+=("${BASH_REMATCH[1]}")
  done <"$file"
}

enable_unit() {
  local target targets
  read_key WantedBy
  read -ra targets <<<"${values[*]}"
  for target in "${targets[@]}"; do
    mkdir -p "$units/$target.wants" && ln -sf "$file" "$units/$target.wants/$name"
  done
}

start_unit() {
  local line script=
  if [[ $name == *.timer ]]; then
    read_key Unit
    locate "${values[0]:-${name%.timer}.service}"
  fi
  read_key Environment
  for line in "${values[@]}"; do script+="export $line"$'\n'; done
  read_key WorkingDirectory
  script+="cd ${values[0]:-/}"$'\n'
  read_key 'ExecStart[PreOost]*'
  for line in "${values[@]}"; do script+=$line$'\n'; done
  setsid sh -c "${script//%h/\$HOME}" </dev/null >/dev/null 2>&1 &
}

case $verb in
  enable | preset | start | restart | reload-or-restart)
    for name in "${words[@]:1}"; do
      [[ $EUID == 0 || $units == "$HOME"/* ]] || fail "Access denied; root is required." 4
      locate "$name"
      case $verb in enable | preset) enable_unit ;; *) now=yes ;; esac
      [[ -z $now ]] || start_unit
    done
    ;;
  is-active | status) echo inactive && exit 3 ;;
  is-enabled) echo disabled && exit 1 ;;
esac
