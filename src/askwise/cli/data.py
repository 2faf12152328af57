"""`askwise data`."""

from typing import Annotated

import typer

app = typer.Typer(help="List the public datasets, or fetch one.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _list(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        from askwise.tables.datasets import DATASETS

        for name, dataset in DATASETS.items():
            print(f"{name}: {dataset.locate() or f'not here yet; run `askwise data fetch {name}`'}")


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The dataset: miulab-movie.")],
    url: Annotated[str | None, typer.Option(help="A mirror: the address of a folder with the same files.")] = None,
) -> None:
    """Download a dataset into the cache, and check its SHA-256."""
    from askwise.tables.datasets import find_dataset

    print(f"{name} is in {find_dataset(name).fetch(url)}")
