# Read in place of .zshrc. See hosted.py for the protocol.
__dwim_use_own_zdotdir
if [[ ${HISTFILE-} == $__dwim_channel/* ]]; then HISTFILE=${ZDOTDIR-$HOME}/${HISTFILE:t}; fi

__dwim_mark() { builtin printf '\e]7777;%s;%s\a' $__dwim_nonce $1 >|/dev/tty }

__dwim_prompt() {
    local last=$? answer keymap blank='%{%}'
    # What a framework or a virtualenv has made of the prompt is kept for /terminal.
    __dwim_own_prompt=${PROMPT/"$blank"/${__dwim_own_prompt-}}
    __dwim_own_right=${${RPROMPT-}/"$blank"/${__dwim_own_right-}}
    PROMPT=$blank RPROMPT=$blank
    builtin setopt hist_ignore_space no_hist_verify no_prompt_sp no_prompt_cr
    zle_bracketed_paste=($'\e[?2004h' $'\e[?2004l')
    for keymap in main vicmd; do
        builtin bindkey -M $keymap '\e[20;8~' __dwim_load '\e[21;8~' .accept-line '\e[23;8~' __dwim_hand_back
    done
    add-zle-hook-widget line-init __dwim_ready
    {
        builtin printf '\0%s\0%s\0' $__dwim_nonce $PWD
        builtin print -rl -- ${(@k)aliases} ${(@)${(@k)functions}:#_*} print autoload setopt bindkey where whence
        builtin printf '\0'
        builtin bindkey -lL main
        builtin printf '\0'
        builtin setopt
        builtin printf '\0'
        if (($#aliases)); then builtin printf '%s\1' "${(@k)aliases}"; fi
        if (($#galiases)); then builtin printf '%s\2\1' "${(@k)galiases}"; fi
        builtin printf '%s\1' "${(@v)aliases}" "${(@v)galiases}"
        builtin printf '\0'
        builtin typeset -p -- IFS cdpath ${${(@k)parameters[(R)(scalar|array|integer|association)]}:#(_|POWERLEVEL)*}
        builtin printf '\0'
        builtin command -p env -0
    } >|$__dwim_channel/state
    __dwim_mark "done;$last"
    builtin read -r answer <$__dwim_channel/answer
    if [[ $answer == raw ]]; then
        PROMPT=$__dwim_own_prompt RPROMPT=$__dwim_own_right
    fi
    return 0
}

__dwim_keep_last() { precmd_functions=(${precmd_functions:#__dwim_prompt} __dwim_prompt) }
__dwim_ready() { if [[ $CONTEXT == start ]]; then __dwim_mark ready; fi }
__dwim_load() { BUFFER=$(<$__dwim_channel/line); CURSOR=$#BUFFER; : >|$__dwim_channel/line }
__dwim_hand_back() { builtin print -rn -- $BUFFER >|$__dwim_channel/line; BUFFER=; __dwim_mark line }

if [[ -r ${ZDOTDIR-$HOME}/.zshrc ]]; then source ${ZDOTDIR-$HOME}/.zshrc; fi

builtin zmodload zsh/zle zsh/parameter
builtin autoload -Uz add-zle-hook-widget
builtin zle -N __dwim_load
builtin zle -N __dwim_hand_back
builtin setopt no_prompt_sp no_prompt_cr
preexec_functions+=(__dwim_keep_last)
__dwim_keep_last
