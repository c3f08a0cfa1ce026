version: 1
description: Suggests a clean-up when a disk is nearly full
schedule: every 15 minutes
observe: /disks
reason:
  - when: share > 90%
    say: "{name} is {share} full, with {free} left"
actions: /clean_up
autonomy: suggest
