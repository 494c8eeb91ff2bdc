"""Draws the README's bar chart."""

from html import escape

from timing import Cost

WIDTH, LEFT, LONGEST, STEP = 720, 200, 380, 30


def chart(title: str, costs: dict[str, Cost]) -> str:
    scale = LONGEST / max(cost.seconds for cost in costs.values())
    height = 50 + STEP * len(costs)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="14" fill="#1d2733">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        f'<text x="12" y="24" font-weight="bold">{escape(title)}</text>',
    ]
    for index, (name, cost) in enumerate(sorted(costs.items(), key=lambda item: item[1].seconds)):
        top, length = 42 + STEP * index, round(cost.seconds * scale)
        colour = "#2166ac" if name.startswith("lexassoc") else "#9aa7b4"
        lines += [
            f'<text x="{LEFT - 10}" y="{top + 16}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length}" height="22" fill="{colour}"/>',
            f'<text x="{LEFT + length + 8}" y="{top + 16}">{cost}</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
