"""Questions to a corpus: patterns, their matches, and concordances and counts of those."""
