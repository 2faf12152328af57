"""Reports as single HTML pages that load nothing. Users' text appears only in a template, which escapes it."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

STYLE = """
  body { font: 16px/1.5 system-ui, sans-serif; color: #1b1b1b; background: white; max-width: 64rem;
         margin: 2rem auto; padding: 0 1rem; }
  .verdict { font-size: 1.2rem; background: #eef5fb; border-left: 4px solid #0072b2; padding: .8rem 1rem; }
  .wide { overflow-x: auto; }
  table { border-collapse: collapse; margin: .5rem 0; font-variant-numeric: tabular-nums; }
  th, td { text-align: left; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #ddd; white-space: nowrap; }
  pre { white-space: pre-wrap; background: #f6f6f6; padding: .8rem; font-size: .85rem; }
  small { color: #666; }
  img { max-width: 100%; }
  h2 { margin-top: 2.2rem; }
"""


def render(template: Path, **values: Any) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    return environment.from_string(template.read_text(encoding="utf-8")).render(style=STYLE, **values)


def embedded(figure: Any) -> str:
    """Returns a Matplotlib figure as the address of an image."""
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
