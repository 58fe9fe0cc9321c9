"""/v1/vaults: each lineage's capital, seen as a vault with its owner as the one depositor."""

from sqlalchemy import Connection

from golem.control.views.curves import Course
from golem.core.calendar import DAY_S
from golem.core.money import CASH
from golem.core.snapshot.outline import Mode
from golem.server.access import Access
from golem.server.paging import Paged
from golem.server.public.census import Census, Counted, Dossier
from golem.server.public.figures import Period
from golem.server.public.finding import locate_agent, unknown
from golem.server.public.records import NavHistory, Vault, VaultFees
from golem.server.public.series import Spanned
from golem.server.replies import Page
from golem.server.routing import Routes
from golem.server.site import AtSite

ROUTES = Routes("/v1", Access.ANYONE, "Public")


@ROUTES.get("/vaults")
def list_vaults(site: AtSite, census: Counted, pager: Paged, mode: Mode | None = None) -> Page[Vault]:
    """By name. A lineage has a vault from the moment that it has a wallet."""
    with census.turn(), site.database.read() as connection:
        found = [each for each in census.every(connection) if each.address and mode in (None, each.mode)]
    return pager.of([_vault_of(each) for each in found])


@ROUTES.get("/vaults/{address}")
def show_vault(site: AtSite, census: Counted, address: str) -> Vault:
    """The share price starts at 1, and no deposit or withdrawal moves it."""
    with census.turn(), site.database.read() as connection:
        return _vault_of(_at(connection, census, address)[0])


@ROUTES.get("/vaults/{address}/nav")
def show_vault_nav(site: AtSite, census: Counted, address: str, span: Spanned) -> NavHistory:
    """The vault's worth and share price over time, oldest first."""
    with census.turn(), site.database.read() as connection:
        dossier, course = _at(connection, census, address)
        series = span.of(course, dossier.privacy)
    return NavHistory(dossier.privacy, str(dossier.address), dossier.mode, series)


def _at(connection: Connection, census: Census, address: str) -> tuple[Dossier, Course]:
    for each in census.every(connection):
        if each.address and each.address.lower() == address.lower():
            return census.of(connection, locate_agent(connection, each.lineage.name)[0])
    raise unknown()


def _vault_of(dossier: Dossier) -> Vault:
    lived_days = (dossier.now.time_s - dossier.lineage.charter.market.start_s) // DAY_S
    return Vault(
        privacy=dossier.privacy,
        address=str(dossier.address),
        name=dossier.lineage.name,
        agent_id=dossier.lineage.newest_id,
        mode=dossier.mode,
        base_asset=CASH,
        created_at=1000 * dossier.lineage.charter.market.start_s,
        depositors=1,
        identity_gated=True,  # only its owner can put money in
        fees_bps=VaultFees(management=0, performance=0),
        tvl=dossier.now.nav_usd,
        share_price=dossier.now.growth,
        apy_7d=dossier.results[Period.WEEK].apy,
        apy_30d=dossier.results[Period.MONTH].apy if lived_days >= 30 else None,
    )
