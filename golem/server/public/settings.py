"""The owner's routes to the privacy settings."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from golem.control import privacy
from golem.core.privacy import Privacy
from golem.core.visibility import Owner
from golem.server.access import Access
from golem.server.choosing import Chosen
from golem.server.routing import Routes
from golem.server.site import AtSite

READING = Routes("/api/v1", Access.READ, "Privacy")
CHANGING = Routes("/api/v1", Access.COMMAND, "Privacy")


def _unchanged() -> bool:
    """A factory, so that the schema shows no default. It is never stored."""
    return False


Switch = Annotated[bool, Field(default_factory=_unchanged)]


class PrivacyChanges(BaseModel):
    """A setting that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", strict=True)

    publish_strategy_metadata: Switch
    publish_strategy_detail: Switch
    leaderboard_opt_out: Switch
    leaderboard_anonymous: Switch
    clade_sharing_enabled: Switch
    clade_sharing_threshold: Annotated[float | None, Field(ge=0, le=1, description="null moves with the phase.")] = None
    publish_performance: Switch
    publish_trade_count: Switch
    publish_win_rate: Switch
    public_events_enabled: Switch


@READING.get("/privacy")
def privacy_settings(site: AtSite, chosen: Chosen) -> Owner[Privacy]:
    """What the public and the clade may see of a lineage."""
    return privacy.read(site.database, chosen.lineage.name)


@CHANGING.route("PATCH", "/privacy")
def change_privacy_settings(site: AtSite, chosen: Chosen, changes: PrivacyChanges) -> Owner[Privacy]:
    """Change some of them, at once and for the whole lineage, living or dead."""
    return privacy.change(site.database, chosen.lineage.name, changes.model_dump(exclude_unset=True))
