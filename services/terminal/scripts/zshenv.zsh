# zsh has no --rcfile, so ZDOTDIR points at this file and at hooks.zsh, and each reads the user's own in turn.
__dwim_use_own_zdotdir() {
    if [[ -n $__dwim_zdotdir ]]; then export ZDOTDIR=$__dwim_zdotdir; else unset ZDOTDIR; fi
}
__dwim_nonce=$DWIM_NONCE __dwim_channel=$DWIM_CHANNEL __dwim_zdotdir=$DWIM_ZDOTDIR
unset DWIM_NONCE DWIM_CHANNEL DWIM_ZDOTDIR
__dwim_use_own_zdotdir
if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then source ${ZDOTDIR-$HOME}/.zshenv; fi
__dwim_zdotdir=${ZDOTDIR-}
ZDOTDIR=$__dwim_channel
