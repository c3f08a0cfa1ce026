"""Which programs are here, and which ones most people would reach for."""

import os
import shutil

from dwim.services.capability.context import Caller

BUILTINS = frozenset(
    """. : [ alias bg bind break builtin caller cd command compgen complete continue declare dirs disown echo enable
    eval exec exit export false fc fg getopts hash help history jobs kill let local logout mapfile popd printf pushd
    pwd read readarray readonly return set shift shopt source suspend test time times trap true type typeset ulimit
    umask unalias unset wait""".split()
)

COMMON = frozenset(
    """7z adduser apt at awk base64 basename bc blkid brew bzip2 cal cargo cat chattr chgrp chmod chown chsh cmp column
    comm cp crontab cryptsetup curl cut date dd df diff dig dirname dmesg dnf docker dpkg du env exiftool expand
    fallocate fdisk ffmpeg ffprobe file find fmt fold free fsck fuser gcc gdb getent git gpg grep groupadd groupdel
    groups gs gunzip gzip head hexdump host hostname hostnamectl htop iconv id ip iptables join journalctl jq kill
    killall kubectl last ldd less ln locate ls lsblk lscpu lsmod lsof lspci lsusb magick make md5sum mkdir mkfifo mkfs
    mktemp modprobe mount mv mysql mysqldump nc netstat nice nl nmap nmcli node nohup npm nproc nslookup od openssl
    pacman pandoc passwd paste patch pdftotext pdfunite pg_dump pgrep ping pip pkill printenv ps psql python qpdf
    readlink realpath reboot renice rev rm rmdir rsync scp screen sed seq sftp sha1sum sha256sum shred shuf shutdown
    sleep sort split sqlite3 ss ssh ssh-add ssh-copy-id ssh-keygen stat strace strings su sudo swapon sysctl systemctl
    tac tail tar tcpdump tee timedatectl timeout tmux top touch tr traceroute tree truncate ufw umount uname uniq unzip
    uptime useradd userdel usermod vim watch wc wget which who whoami whois xargs xxd xz yt-dlp zip zstd""".split()
)


def installed(caller: Caller, program: str) -> bool:
    # An ordinary user's PATH lacks sbin, and sudo's has it.
    path = caller.env.get("PATH", os.defpath) + ":/usr/sbin:/sbin"
    return program in BUILTINS or ("/" not in program and shutil.which(program, path=path) is not None)
