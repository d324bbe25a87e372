# shellcheck shell=bash
_blastcell() {
  mapfile -t COMPREPLY < <(blastcell complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _blastcell blastcell
