version: 1
description: Says when dwim, a plug-in or a model has a newer version
schedule: 0 10 * * 1
observe: /updates
reason:
  - when: state == behind
    say: "{name} has a newer version. {how}"
autonomy: report
