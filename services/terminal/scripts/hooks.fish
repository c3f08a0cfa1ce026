# Read after config.fish. See hosted.py for the protocol.
set -g __dwim_nonce $DWIM_NONCE
set -g __dwim_channel $DWIM_CHANNEL
set -e DWIM_NONCE DWIM_CHANNEL
set -g fish_greeting
set -g __dwim_answer
set -g __dwim_keys ctrl-alt-shift-f{9,10,11}
string match -q '3.*' $version; and set __dwim_keys \e\[{20,21,23}\;8~

for name in fish_prompt fish_right_prompt fish_mode_prompt
    if functions -q $name
        functions -c $name __dwim_own_$name
    end
end

function __dwim_mark
    printf '\e]7777;%s;%s\a' $__dwim_nonce $argv
end

function __dwim_own
    if test "$__dwim_answer" = raw; and functions -q __dwim_own_$argv
        __dwim_own_$argv
    end
end

function __dwim_prompt --on-event fish_prompt
    set -l last $status
    # Again at each prompt, since a virtualenv wraps the first of them.
    function fish_prompt; printf %s (__dwim_own fish_prompt | string collect); __dwim_mark ready; end
    function fish_right_prompt; __dwim_own fish_right_prompt; end
    function fish_mode_prompt; __dwim_own fish_mode_prompt; end
    for mode in default insert
        bind -M $mode $__dwim_keys[1] __dwim_load
        bind -M $mode $__dwim_keys[2] __dwim_accept
        bind -M $mode $__dwim_keys[3] __dwim_hand_back
    end
    begin
        printf '\0%s\0%s\0' $__dwim_nonce $PWD
        functions --names
        builtin --names
        abbr --list
        printf '\0'
        string match -q 'fish_vi*' -- "$fish_key_bindings"; and echo vi
        abbr --show
        printf '\0\0'
        # An alias is a function that wraps its meaning.
        complete | string match -er -- '^complete (?:-c )?\S+ --wraps'
        printf '\0'
        for name in (string match -vr '^(?:_|fish_|history$)' -- (set -gn) (set -Un))
            set -qx $name; or echo set -g $name (string escape -- $$name)
        end
        printf '\0'
        /usr/bin/env -0
    end >$__dwim_channel/state
    __dwim_mark "done;$last" >/dev/tty
    read -g __dwim_answer <$__dwim_channel/answer
end

function __dwim_start --on-event fish_preexec
    __dwim_mark start >/dev/tty
end

function __dwim_load
    read -lz line <$__dwim_channel/line
    commandline -r -- "$line"
    true >$__dwim_channel/line
end

function __dwim_accept
    # fish keeps a line with a syntax error in its editor. Through eval it fails like any other command.
    if commandline | string match -qr '\S'; and not commandline --is-valid
        commandline -r -- " eval "(string escape -- (commandline | string collect))
    end
    commandline -f execute
end

function __dwim_hand_back
    printf %s (commandline | string collect) >$__dwim_channel/line
    commandline -r ''
    __dwim_mark line >/dev/tty
end
