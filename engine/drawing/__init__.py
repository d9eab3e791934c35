"""2D layout, figures as toolkit-free scenes, SVG, and export through VARNA."""

from engine.drawing.arcs_view import arcs_scene
from engine.drawing.dotplot_view import dotplot_scene
from engine.drawing.figure import Figure
from engine.drawing.layout2d import layout
from engine.drawing.rotation import rotate_helix
from engine.drawing.scene import Scene
from engine.drawing.structure_view import structure_scene
from engine.drawing.svg import to_svg
from engine.drawing.theme import DARK, LIGHT

__all__ = [
    "DARK",
    "LIGHT",
    "Figure",
    "Scene",
    "arcs_scene",
    "dotplot_scene",
    "layout",
    "rotate_helix",
    "structure_scene",
    "to_svg",
]
