"""`dwim eval`: how often the kernel is right, on model-labelled phrases that it was not trained on.

The thresholds were set on `validation.jsonl`. `test.jsonl` is only ever scored.
"""
