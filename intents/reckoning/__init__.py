"""The small grammars of sums, measures and days. Each finds its value in a line, for a `written` slot."""
