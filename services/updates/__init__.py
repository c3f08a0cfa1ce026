"""Where dwim came from (`source`), whether that has something newer (`checking`), and `planning` and `upgrading`."""
