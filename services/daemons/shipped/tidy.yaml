version: 1
description: Clears away old temporary files, merged branches and orphaned sandboxes
schedule: 0 3 * * *
actions:
  - /clean_up
  - {do: /git_delete_merged, each_repository: true}
  - /sweep
autonomy: suggest
