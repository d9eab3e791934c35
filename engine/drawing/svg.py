"""A scene as SVG, with text kept as text."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from engine.arrays import Floats, Ints
from engine.drawing.scene import Scene
from engine.drawing.shapes import DASH, FONT_FAMILIES, Boxes, Curves, Discs, Lines, Rect, Shape, Texts

_LARGEST_PAGE = 4_000  # Pixels. Viewers refuse far larger pages; the detail is all there on zooming.
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """`text` escaped, with a space for each character that XML cannot hold."""
    return escape(_NOT_IN_XML.sub(" ", text))


def to_svg(scene: Scene, region: Rect | None = None) -> str:
    """The SVG document of the whole scene, or of one region of it."""
    shown = region or scene.bounds
    x, y, width, height = map(_number, shown)
    zoom = _LARGEST_PAGE / max(shown.width, shown.height, _LARGEST_PAGE)
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{_number(shown.width * zoom)}" height="{_number(shown.height * zoom)}" '
        f'viewBox="{x} {y} {width} {height}" font-family="{", ".join(FONT_FAMILIES)}, sans-serif" '
        'stroke-linecap="round" stroke-linejoin="round">',
        f"<title>{xml_text(scene.title)}</title>",
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" {_paint("fill", scene.background)}/>',
    ]
    return "\n".join([*parts, svg_groups(scene.shapes, region), "</svg>\n"])


def svg_groups(shapes: Iterable[Shape], region: Rect | None = None) -> str:
    """A group of elements for each colour of each shape."""
    parts = []
    for shape in shapes:
        for colour, items in shape.by_colour(region):
            parts += [f"<g {_style(shape, colour)}>", *_elements(shape, items), "</g>"]
    return "\n".join(parts)


def _number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _rows(values: Floats) -> Iterator[list[str]]:
    return ([_number(value) for value in row] for row in values.reshape(len(values), -1).tolist())


def _paint(part: str, colour: int) -> str:
    alpha = colour >> 24
    opacity = "" if alpha == 255 else f' {part}-opacity="{alpha / 255:.3f}"'
    return f'{part}="#{colour & 0xFFFFFF:06x}"{opacity}'


def _style(shape: Shape, colour: int) -> str:
    if isinstance(shape, Texts):
        weight = ' font-weight="bold"' if shape.bold else ""
        return (
            f'{_paint("fill", colour)} font-size="{_number(shape.size)}" text-anchor="{shape.anchor}"{weight}'
        )
    if isinstance(shape, Boxes) or (isinstance(shape, Discs) and not shape.width):
        return _paint("fill", colour)
    style = f'fill="none" {_paint("stroke", colour)} stroke-width="{_number(shape.width)}"'
    if not isinstance(shape, Discs) and shape.dashed:
        style += f' stroke-dasharray="{" ".join(_number(part * shape.width) for part in DASH)}"'
    return style


def _elements(shape: Shape, items: Ints) -> Iterator[str]:
    match shape:
        case Lines() | Curves():
            command = "L" if isinstance(shape, Lines) else "C"
            for x, y, *rest in _rows(shape.points[items]):
                yield f'<path d="M{x} {y}{command}{" ".join(rest)}"/>'
        case Discs():
            for x, y in _rows(shape.centres[items]):
                yield f'<circle cx="{x}" cy="{y}" r="{_number(shape.radius)}"/>'
        case Boxes():
            for x, y, width, height in _rows(shape.rects[items]):
                yield f'<rect x="{x}" y="{y}" width="{width}" height="{height}"/>'
        case Texts():
            for item, (x, y) in zip(items.tolist(), _rows(shape.points[items]), strict=True):
                yield f'<text x="{x}" y="{y}">{xml_text(shape.texts[item])}</text>'
