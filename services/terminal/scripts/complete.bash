# Run by `bash -ic` with no terminal. Reads a folder, a PATH and words; prints what the user's completions offer.
__dwim_complete() {
    local folder spec function file word
    IFS= read -r -d '' folder && builtin cd -- "$folder" && IFS= read -r -d '' PATH || return
    COMP_WORDS=()
    while IFS= read -r -d '' word; do COMP_WORDS+=("$word"); done
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_LINE="${COMP_WORDS[*]}" COMP_TYPE=9 COMP_KEY=9
    COMP_POINT=${#COMP_LINE}
    local program=${COMP_WORDS[0]##*/} current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    if ! declare -F _completion_loader >/dev/null; then
        for file in {/usr,/usr/local,/opt/homebrew}/share/bash-completion/bash_completion; do
            if [[ -r $file ]]; then . "$file" && break; fi
        done
    fi
    complete -p -- "$program" >/dev/null || _completion_loader "$program"
    spec=$(complete -p -- "$program") || return
    if [[ $spec =~ \ -F\ ([^ ]+) ]]; then
        "${BASH_REMATCH[1]}" "$program" "$current" "$previous"
    else
        spec=${spec#complete }
        mapfile -t COMPREPLY < <(export COMP_LINE COMP_POINT; eval "compgen ${spec% *} -- \"\$current\"")
    fi
    printf '%s\n' "${COMPREPLY[@]}" >&"$DWIM_OUT"
}
__dwim_complete <&"$DWIM_IN"
