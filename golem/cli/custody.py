"""Commands about who holds the money: recover, grant and revoke."""

from pathlib import Path
from typing import Annotated

import typer

from golem.cli.flags import AsJson, Name

app = typer.Typer()
OwnersKey = Annotated[
    Path | None, typer.Option("--keystore", metavar="FILE", help="The owner's encrypted key. A devnet has its own.")
]


@app.command()
def recover(name: Name, as_json: AsJson = False) -> None:
    """End a lineage and bring its money back, with Temporal down.

    On one that is dead, it tries again whatever was not closed or not returned. After a set-up that was
    never finished, it sends back what had been paid.
    """
    from golem.cli import ordering

    ordering.recover(name, as_json)


@app.command()
def grant(name: Name, keystore: OwnersKey = None, as_json: AsJson = False) -> None:
    """Renew a lineage's delegation, for its capital and limits of today."""
    from golem.cli import delegating

    delegating.renew(name, keystore, as_json)


@app.command()
def revoke(name: Name, keystore: OwnersKey = None, as_json: AsJson = False) -> None:
    """Take a delegation back, on the chain. Nothing is sold, and the Golem dies."""
    from golem.cli import delegating

    delegating.revoke(name, keystore, as_json)
