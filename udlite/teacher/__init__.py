"""A slow, strong tagger and parser over a pretrained encoder. Only this package imports torch."""
