"""golem chat: binding Telegram and Discord, and checking that alerts arrive."""

import typer

app = typer.Typer()
