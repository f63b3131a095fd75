"""Learn the parser."""
