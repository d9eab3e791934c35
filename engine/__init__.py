"""The headless engine of AHMM Studio. Positions are 0-based in code and 1-based wherever users see them."""

from engine.errors import AhmmError

__version__ = "0.1.0"
__all__ = ["AhmmError", "__version__"]
