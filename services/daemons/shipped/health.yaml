version: 1
description: Says when memory runs out or the processors cannot keep up
schedule: every 10 minutes
observe: [/ram, /load]
reason:
  - of: /ram
    when: share > 90%
    say: "{name} is {share} full, with {free} left"
  - of: /load
    when: name == "15 minutes" and share >= 100%
    say: "The load has been {load} for 15 minutes, more than the processors can take"
autonomy: report
