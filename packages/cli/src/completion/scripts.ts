// Each script only passes the typed words to `svcbind __complete`, which prints one candidate a line.
// With no candidate, the shell offers files.

// Bash splits a word at "=" and ":", so the script splits the line itself, and drops what bash takes for typed.
const BASH = `_svcbind() {
  local line="\${COMP_LINE:0:COMP_POINT}" words candidate
  read -ra words <<< "$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  local typed="\${words[\${#words[@]}-1]}"
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("\${candidate#"\${typed%"$2"}"}")
  done < <("$1" __complete -- "\${words[@]:1}" 2>/dev/null)
  [[ \${COMPREPLY[0]-} == */ ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _svcbind svcbind
`;

const ZSH = `#compdef svcbind
_svcbind() {
  local -a found
  found=(\${(f)"$("\${words[1]}" __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( \${#found} )) || { _files; return }
  compadd -S '' -- \${(M)found:#*/}
  compadd -- \${found:#*/}
  return 0
}
if [[ $funcstack[1] == _svcbind ]]; then _svcbind; else compdef _svcbind svcbind; fi
`;

const FISH = `function __svcbind_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l found ($words[1] __complete -- $words[2..] "$typed" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$typed"
    end
end
complete -c svcbind -f -a '(__svcbind_complete)'
`;

export const SCRIPTS: Record<string, string> = { bash: BASH, zsh: ZSH, fish: FISH };
