"""Building a parsed corpus, and a better model from it. The rest of udlite never imports this."""

from udlite.corpus.rules import Change, Refuse, load_rules, rule

__all__ = ["Change", "Refuse", "load_rules", "rule"]
