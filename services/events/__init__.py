"""What has happened: the event `log` and its hash `chain`, the prompt's `history`, `visits`, and the one `redact`or."""
