"""A document's metadata: the comments `# meta::NAME = value` of its first sentence."""

import re

METADATA = re.compile(r"^# *meta::([^=\n]+)=(.*)\n", re.MULTILINE)


def read_metadata(comments: str) -> dict[str, str]:
    """Of two values for one name, the first counts."""
    metadata: dict[str, str] = {}
    for name, value in METADATA.findall(comments):
        metadata.setdefault(name.strip(" "), value.strip(" "))
    return metadata
