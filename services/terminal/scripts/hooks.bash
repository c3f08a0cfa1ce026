# Read in place of ~/.bashrc. See hosted.py for the protocol.
__dwim_nonce=$DWIM_NONCE __dwim_channel=$DWIM_CHANNEL
unset DWIM_NONCE DWIM_CHANNEL

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)); then
    echo "dwim needs bash 4.4 or later, and this is $BASH_VERSION. Set shell: in config.yaml to another."
    exit 1
fi

# Defined before the rc file is read, so that no alias of the user's is expanded in them.
__dwim_prompt() {
    builtin local answer mark='\[\e]7777;'$__dwim_nonce';ready;$?\a\]'
    # What a framework or a virtualenv has made of the prompt is kept for /terminal.
    __dwim_own_prompt=${PS1/"${__dwim_set_prompt-$mark}"/"${__dwim_own_prompt-}"}
    PS1=$mark __dwim_set_prompt=$mark
    builtin shopt -s promptvars
    builtin shopt -u histverify histreedit
    [[ :${HISTCONTROL-}: == *:ignorespace:* || :${HISTCONTROL-}: == *:ignoreboth:* ]] ||
        HISTCONTROL=ignorespace${HISTCONTROL:+:$HISTCONTROL}
    builtin history -a
    builtin bind 'set enable-bracketed-paste on' 'set show-mode-in-prompt off'
    {
        builtin printf '\0%s\0%s\0' "$__dwim_nonce" "$PWD"
        builtin compgen -A alias -A function -X '_*'
        builtin printf '\0'
        if [[ -o vi ]]; then builtin printf vi; fi
        builtin printf '\0%s %s\0' "$BASHOPTS" "$-"
        builtin printf '%s\1' "${!BASH_ALIASES[@]}" "${BASH_ALIASES[@]}"
        builtin printf '\0'
        builtin declare -p
        builtin printf '\0'
        builtin command -p env -0
    } >|"$__dwim_channel/state"
    builtin printf '\e]7777;%s;done\a' "$__dwim_nonce" >|/dev/tty
    builtin read -r answer <"$__dwim_channel/answer"
    if [[ $answer == raw ]]; then PS1=$__dwim_own_prompt$mark __dwim_set_prompt=$PS1; fi
}

__dwim_hand_back() {
    builtin printf %s "$READLINE_LINE" >|"$__dwim_channel/line"
    READLINE_LINE=
    builtin printf '\e]7777;%s;line\a' "$__dwim_nonce" >|/dev/tty
}

__dwim_install() {
    builtin local keymap hook='{ __dwim_prompt || :; } 2>/dev/null'
    for keymap in emacs vi-insert vi-command; do
        builtin bind -m "$keymap" '"\e[20;8~": kill-whole-line' '"\e[200~": bracketed-paste-begin' \
            '"\e[21;8~": accept-line'
        builtin bind -m "$keymap" -x '"\e[23;8~": __dwim_hand_back'
    done
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        # A far index keeps it last, and safe from a later PROMPT_COMMAND=... or `source ~/.bashrc`.
        PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]-}
        PROMPT_COMMAND[9999]=$hook
    else
        PROMPT_COMMAND=${PROMPT_COMMAND-}$'\n'$hook
    fi
}

if [[ -r ~/.bashrc ]]; then . ~/.bashrc; fi
__dwim_install
