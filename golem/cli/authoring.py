"""golem new-strategy and reload."""

import typer

app = typer.Typer()
