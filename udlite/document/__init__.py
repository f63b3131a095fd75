"""Annotated text: columns in arrays, views over them, and their CoNLL-U form."""
