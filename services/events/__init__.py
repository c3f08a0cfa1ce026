"""The record of what happened: the JSONL `log`, the prompt's `history`, and `redact`, which guards both."""
