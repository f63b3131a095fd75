"""Readers that take the prose out of marked-up files, and remember where it stood."""
