"""What compiled loops are made of: their decorators, arrays and vectors."""
