"""golem fetch."""

import typer

app = typer.Typer()
