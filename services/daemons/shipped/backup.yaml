version: 1
description: Backs up dwim's settings and memory every night
schedule: 0 2 * * *
actions: /backup to ~/dwim-backup
autonomy: suggest
