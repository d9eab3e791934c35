"""2D layout, figures as toolkit-free scenes, SVG, and export through VARNA."""

from engine.drawing.figure import Figure
from engine.drawing.scene import Scene
from engine.drawing.svg import to_svg
from engine.drawing.theme import DARK, LIGHT

__all__ = ["DARK", "LIGHT", "Figure", "Scene", "to_svg"]
