# shellcheck shell=bash
# Completion for gpuinstr, gpuinstr-cc and gpuinstr-rewrite. The words come from
# each command's --help, so they cannot fall behind it.

_gpuinstr() {
  local tool=$1 current=$2 previous=$3 help words word
  local command=("$tool")
  COMPREPLY=()
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    # What follows belongs to the user's program or compiler.
    [ "$word" != -- ] || return 0
    if [[ $word != -* && ${#command[@]} = 1 && ${tool##*/} = gpuinstr ]]; then
      command+=("$word")
    elif [[ ${tool##*/} != gpuinstr && $word =~ (cc|\+\+|clang|cxx)$ ]]; then
      return 0
    fi
  done
  help=$("${command[@]}" --help 2>/dev/null)
  if [[ $previous = --* && $help =~ \ $previous\ [A-Z]*:\{([^\}]*)\} ]]; then
    words=${BASH_REMATCH[1]//,/ }
  elif [[ $current = -* ]]; then
    words=$(sed -nE 's/^ +(-[a-z], ?)? *(--[a-z-]+).*/\2/p' <<<"$help")
  elif [[ ${tool##*/} != gpuinstr && $previous != --select ]]; then
    words="nvcc gcc g++ clang clang++ mpicc mpicxx"
  elif [ ${#command[@]} = 1 ]; then
    words=$(sed -nE '/^Subcommands/I,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
}

complete -o default -F _gpuinstr gpuinstr gpuinstr-cc gpuinstr-rewrite
