"""Speech, on this machine: `hearing` takes `recording` or a file through `whisper`; `speaking` reads an answer out."""
