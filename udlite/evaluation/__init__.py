"""Scores of annotation against a gold standard."""
