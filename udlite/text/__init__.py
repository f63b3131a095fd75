"""Unicode, columns of strings, hashing, and what a word's spelling tells."""
