"""Figures as images inside a page."""

import base64
import io
import warnings
from typing import Any

import matplotlib

from .._plots.figure import Plot


def inline_image(figure: Plot) -> dict[str, Any]:
    """Return a figure as a data URL and its width. An image cannot run what it holds."""
    drawing = io.BytesIO()
    # The browser sets the text, in any script.
    settings = matplotlib.rc_context({"svg.fonttype": "none"})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(drawing, format="svg", dpi=200, metadata={"Date": None})
    encoded = base64.b64encode(drawing.getvalue()).decode()
    return {"url": f"data:image/svg+xml;base64,{encoded}", "width": 104 * figure.get_figwidth()}
