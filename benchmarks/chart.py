"""The README's picture: bars for speed and for accuracy."""

WIDTH, LABELS, BARS, ROW = 720, 90, 500, 30
OURS, THEIRS = "#1f7a8c", "#a9b4bb"


def draw(speeds: dict[str, float], las: dict[str, float]) -> str:
    panels = [
        (
            "Words per second from raw English text, one core",
            speeds,
            max(speeds.values()),
            "{:,.0f}",
        )
    ]
    if las:
        panels.append(("LAS from raw text, mean of seven UD 2.5 treebanks", las, 100, "{:.1f}"))
    parts, y = [], 8
    for title, values, full, shown in panels:
        y += ROW
        parts.append(f'<text x="20" y="{y - 6}" font-weight="600">{title}</text>')
        for name, value in values.items():
            length, colour = BARS * value / full, OURS if name == "udlite" else THEIRS
            parts += [
                f'<text x="{LABELS - 10}" y="{y + 21}" text-anchor="end">{name}</text>',
                f'<rect x="{LABELS}" y="{y + 5}" width="{length:.1f}" height="22" '
                f'rx="2" fill="{colour}"/>',
                f'<text x="{LABELS + length + 8:.1f}" y="{y + 21}">{shown.format(value)}</text>',
            ]
            y += ROW
        y += 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 6}" '
            'font-family="system-ui, sans-serif" font-size="15" fill="#22303a">',
            '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
