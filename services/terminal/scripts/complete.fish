# As complete.bash.
set -l words (cat /dev/fd/$DWIM_IN | string split0)
builtin cd $words[1]; or exit
set -gx PATH (string split : -- $words[2])
complete --do-complete (string join ' ' -- $words[3..-1] | string collect) >/dev/fd/$DWIM_OUT
