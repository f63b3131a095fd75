"""Dependency trees, by transitions over a recurrent encoder."""
