"""A scene as SVG, with text kept as text."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from xml.sax.saxutils import escape

from engine.arrays import Floats, Ints
from engine.drawing.scene import Scene
from engine.drawing.shapes import DASH, FONT_FAMILIES, Boxes, Curves, Discs, Lines, Rect, Shape, Texts

_LARGEST_PAGE = 4_000  # Pixels. Viewers refuse far larger pages; the detail is all there on zooming.
_LARGEST_PANEL = 900
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """`text` escaped, with a space for each character that XML cannot hold."""
    return escape(_NOT_IN_XML.sub(" ", text))


def to_svg(scene: Scene, region: Rect | None = None) -> str:
    """The SVG document of the whole scene, or of one region of it."""
    return _document(region or scene.bounds, scene.background, scene.title, svg_groups(scene.shapes, region))


def sheet_svg(scenes: Sequence[Scene]) -> str:
    """One document with the scenes as the panels of a grid, row by row; large ones shrink to fit."""
    if len(scenes) == 1:
        return to_svg(scenes[0])
    zooms = [min(1.0, _LARGEST_PANEL / max(scene.bounds.width, scene.bounds.height)) for scene in scenes]
    width = max(zoom * scene.bounds.width for scene, zoom in zip(scenes, zooms, strict=True))
    height = max(zoom * scene.bounds.height for scene, zoom in zip(scenes, zooms, strict=True))
    columns = min(max(round(math.sqrt(len(scenes) * height / width)), 1), len(scenes))
    panels = []
    for rank, (scene, zoom) in enumerate(zip(scenes, zooms, strict=True)):
        x = (rank % columns + 0.5) * width - zoom * (scene.bounds.x + scene.bounds.width / 2)
        y = rank // columns * height - zoom * scene.bounds.y
        transform = f"translate({_number(x)} {_number(y)}) scale({zoom:.6g})"
        panels.append(f'<g transform="{transform}">\n{svg_groups(scene.shapes)}\n</g>')
    page = Rect(0, 0, columns * width, math.ceil(len(scenes) / columns) * height)
    return _document(page, scenes[0].background, f"{len(scenes)} RNAs", "\n".join(panels))


def _document(page: Rect, background: int, title: str, body: str) -> str:
    x, y, width, height = map(_number, page)
    zoom = _LARGEST_PAGE / max(page.width, page.height, _LARGEST_PAGE)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{_number(page.width * zoom)}" height="{_number(page.height * zoom)}" '
        f'viewBox="{x} {y} {width} {height}" font-family="{", ".join(FONT_FAMILIES)}, sans-serif" '
        'stroke-linecap="round" stroke-linejoin="round">\n'
        f"<title>{xml_text(title)}</title>\n"
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" {_paint("fill", background)}/>\n'
        f"{body}\n</svg>\n"
    )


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
