# Run by `zsh -ic` on a terminal of its own, since completion lives in the line editor. As complete.bash.
__dwim_words=()
while IFS= read -r -d '' -u $DWIM_IN __dwim_word; do __dwim_words+=("$__dwim_word"); done
builtin cd -q -- $__dwim_words[1] || return
PATH=$__dwim_words[2]
__dwim_line=${(j: :)${(@)__dwim_words[3,-1]}}
if (( ! $+functions[compdef] )); then autoload -Uz compinit && compinit -D -i; fi

compadd() {
    local -a found prefix hidden_prefix suffix flags
    # A call that only filters an array is the completion system's own business.
    if [[ " ${@[1,(i)(-|--)]} " == *" -"[OAD]" "* ]]; then builtin compadd "$@"; return; fi
    builtin compadd -O found "$@"
    builtin compadd "$@"
    local added=$?
    zparseopts -E -a flags P:=prefix p:=hidden_prefix S:=suffix
    (( $#found )) && builtin print -rl -u $DWIM_OUT -- $IPREFIX${prefix[2]-}${hidden_prefix[2]-}${^found}${${suffix[2]-}// }
    return added
}
__dwim_offer() { compstate[vared]=; _main_complete; compstate[list]= compstate[insert]= }
zle -C __dwim_offer complete-word __dwim_offer
__dwim_once() { zle __dwim_offer; zle .accept-line }
zle -N __dwim_once
zle -D zle-line-init zle-line-finish 2>/dev/null
vared -i __dwim_once __dwim_line
