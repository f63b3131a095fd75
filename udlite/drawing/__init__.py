"""Dependency trees as SVG and as terminal text, drawn from plain lists."""
