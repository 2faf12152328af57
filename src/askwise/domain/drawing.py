"""The task graph as text and as a picture."""

import io
from collections.abc import Iterator

from askwise.domain.graph import Node

PICTURE_FORMATS = ("png", "svg", "pdf")


def _label(node: Node) -> list[str]:
    conditions = [f"when {role} is {' or '.join(values)}" for role, values in node.when.items()]
    return [node.role or ("ONE" if node.one else "ALL"), *([f"task {node.task}"] if node.task else []), *conditions]


def graph_lines(node: Node, lead: str = "", indent: str = "") -> Iterator[str]:
    yield lead + ", ".join(_label(node))
    for number, child in enumerate(node.children, 1):
        branch, below = ("`- ", "   ") if number == len(node.children) else ("|- ", "|  ")
        yield from graph_lines(child, indent + branch, indent + below)


def graph_picture(root: Node, kind: str) -> bytes:
    """A tree that grows to the right, with a line for each role."""
    from matplotlib.figure import Figure  # slow to import

    paths = [path for _, path in root.walk()]
    leaves = [id(path[-1]) for path in paths if not path[-1].children]
    width, height = max(map(len, paths)), len(leaves)
    figure = Figure(figsize=(min(2.2 * width, 60), min(0.5 * height + 0.4, 200)), dpi=110)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, width - 0.5), ylim=(height - 0.2, -0.8))
    axes.axis("off")

    def draw(node: Node, x: int) -> float:
        below = [draw(child, x + 1) for child in node.children]
        y = sum(below) / len(below) if below else leaves.index(id(node))
        for child_y in below:
            axes.plot(
                [x, x + 0.5, x + 0.5, x + 1], [y, y, child_y, child_y], color="0.5", linestyle="--" if node.one else "-"
            )
        box = {"boxstyle": "round", "facecolor": "#dbe9f6" if node.role else "#fdf0d5", "edgecolor": "0.4"}
        axes.text(x, y, "\n".join(_label(node)), ha="center", va="center", fontsize=9, bbox=box, parse_math=False)
        return y

    draw(root, 0)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, bbox_inches="tight")
    return picture.getvalue()
