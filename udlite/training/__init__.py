"""Make a model from treebanks."""
