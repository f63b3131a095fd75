"""What Universal Dependencies allows, for both kinds of parser."""
