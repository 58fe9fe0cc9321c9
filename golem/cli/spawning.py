"""`golem replicants`: what a Golem has spawned. It only reads, and works with the stack down."""

import typer

from golem.cli.flags import AsJson, Name

app = typer.Typer()


@app.command()
def replicants(name: Name, as_json: AsJson = False) -> None:
    """Show a Golem's trials on paper: replicants, which try a variant, and phages, which test a belief."""
    from golem.cli import output
    from golem.cli.screens.offspring import offspring_screen
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.views.offspring import offspring

    found = offspring(open_database(load_settings()), name)
    if as_json:
        output.show_json({"replicants": found.replicants, "phages": found.phages})
    else:
        output.show(*offspring_screen(found))
