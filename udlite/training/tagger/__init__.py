"""Learn the tagger."""
