"""Learn the tokenizer."""
