"""Fetching from Styx into a lineage's quarantine. A page is stored with its cursor, so a repeat changes nothing."""

import time
from dataclasses import replace
from typing import Final

from golem.core import bounds
from golem.core.calendar import HOUR_S, WEEK_S
from golem.core.clade.kin import Link, lineage_of
from golem.core.clade.mail import Alert, AlertKind, Beat, Claim, Origin, Peer, Scent, Synced, origin_of
from golem.store import links, quarantine
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.styx import wire
from golem.styx.client import StyxClient, StyxRefused

PAGES: Final = 10  # at one look
FRESH_ALERT_S: Final = HOUR_S
PRESENT_S: Final = 4 * HOUR_S  # 50 of the slowest ticks, and a little
PEERS: Final = 100
LETHE_RESULTS: Final = 20


class Gatherer:
    def __init__(self, database: Database, client: StyxClient, lineage: Lineage) -> None:
        self._database, self._client, self._lineage, self._name = database, client, lineage, lineage.name
        self.heard = 0  # Styx's cursor at the last page of alerts

    def alerts(self) -> bool:
        """Returns whether there were any."""
        for turn in range(PAGES):
            after = self._link().alerts_after
            page = self._client.alerts(after)
            self.heard = page.cursor
            if page.cursor >= after and not page.alerts:  # any write moves the cursor, which is then not worth a commit
                return turn > 0
            with links.amend(self._database, self._name) as (connection, link):
                if link.alerts_after == after:  # or another worker came first
                    link.alerts_after = page.cursor
                    news = [_alert_of(each) for each in page.alerts if self._is_news(each)]
                    quarantine.put(connection, self._name, link, news)
            if not page.more:
                break
        return True

    def entries(self) -> None:
        for _ in range(PAGES):
            after = self._link().entries_after
            if (page := self._client.clade_entries(after)).cursor == after:
                return
            others = [each for each in page.entries if lineage_of(each.golem_id) != self._name]
            with links.amend(self._database, self._name) as (connection, link):
                if link.entries_after == after:
                    link.entries_after = page.cursor
                    quarantine.put(connection, self._name, link, [_claim_of(each, "clade") for each in others])
            if not page.more:
                return

    def peers(self) -> None:
        if (peers := self._siblings(self._client.peers())) != self._link().peers:
            with links.amend(self._database, self._name) as (_, link):
                link.peers = peers

    def sync(self, beat: Beat) -> None:
        client, terms = self._client, self._lineage.charter.clade
        said = wire.Heartbeat(status=beat.status, pleasure=beat.pleasure, arousal=beat.arousal)
        peers = self._siblings(client.heartbeat(said) if terms.shares else client.peers())
        self.entries()
        self.alerts()
        sensed = [each for each in client.sense() if terms.lethe or each.layer is not wire.Layer.LETHE]
        strongest = sorted(sensed, key=lambda each: (each.scent is not wire.Scent.THREAT, -each.intensity))
        scents = [Scent(each.scent.value, each.domain, each.intensity) for each in strongest[:PEERS]]
        strangers = self._from_lethe(beat.regime) if terms.lethe else []
        with links.amend(self._database, self._name) as (connection, link):
            unseen = [each for each in strangers if each.id not in link.lethe_seen]
            link.lethe_seen = [*link.lethe_seen, *(each.id for each in unseen)][-bounds.CLADE_IDS_KEPT :]
            link.peers, link.synced_at = peers, int(time.time())
            quarantine.put(connection, self._name, link, [*unseen, Synced(peers, scents)])

    def _from_lethe(self, regime: str) -> list[Claim]:
        about = f"Entries on {origin_of(self._lineage.charter).market} in a {regime} market"
        try:
            found = self._client.query(wire.Query(query=about, layers=[wire.Layer.LETHE], limit=LETHE_RESULTS))
        except StyxRefused:  # the owner is under its tier
            return []
        return [_claim_of(each, "lethe") for each in found.items[:LETHE_RESULTS]]

    def _link(self) -> Link:
        with self._database.read() as connection:
            return links.find(connection, self._name)

    def _is_news(self, alert: wire.Alert) -> bool:
        since_s = time.time() - (WEEK_S if alert.kind == AlertKind.DEATH else FRESH_ALERT_S)
        in_time = alert.created_s >= max(since_s, int(self._lineage.founded_at))
        return in_time and lineage_of(alert.golem_id) != self._name

    def _siblings(self, known: list[wire.Peer]) -> list[Peer]:
        """The newest Golem of each other lineage."""
        by_age = sorted(known, key=lambda each: (each.generation, each.last_seen))
        newest = {lineage_of(each.golem_id): each for each in by_age}
        peers = [_peer_of(each) for name, each in newest.items() if name != self._name]
        return sorted(peers, key=lambda each: (not each.is_present, -each.last_seen_s, each.golem_id))[:PEERS]


def _peer_of(peer: wire.Peer) -> Peer:
    is_present = peer.status in ("active", "dreaming", "paused") and peer.silent_s <= PRESENT_S
    return Peer(peer.golem_id, peer.status, peer.pleasure, peer.arousal, peer.last_seen, is_present)


def _alert_of(alert: wire.Alert) -> Alert:
    return Alert(alert.id, alert.golem_id, alert.kind, alert.market, alert.urgency is wire.Urgency.URGENT)


def _claim_of(item: wire.Item, layer: str) -> Claim:
    """Text past the limit is cut to just over it, which keeps the row small and still gets it refused."""
    content, where = item.content[: bounds.CONTENT_CHARS + 1], item.learned_on
    claim = Claim(item.id, item.golem_id, item.type.value, content, item.confidence, item.rule, layer=layer)
    origin = Origin(where.market, where.candle_s, where.strategy) if where else None
    return replace(claim, origin=origin, generation=item.generation, is_bloodstain=item.is_bloodstain)
