"""Styx's client. Every call raises StyxUnavailable (try later) or StyxRefused (for good), and is safe to repeat."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from golem.styx import limits, signing, wire
from golem.styx.errors import StyxRefused, StyxUnavailable, TokenRefused
from golem.styx.link import Link

__all__ = ["OwnerClient", "StyxClient", "StyxRefused", "StyxUnavailable"]

_A = TypeVar("_A", bound=BaseModel)


class OwnerClient:
    """What an owner's token can do: look, enrol and revoke."""

    def __init__(self, link: Link, owner_token: str) -> None:
        self.link, self._owner_token = link, owner_token

    def golem(self, golem_id: str, life: str, generation: int = 0) -> "StyxClient":
        return StyxClient(self.link, self._owner_token, golem_id, life, generation)

    def health(self) -> wire.Health:
        return self.link.call("GET", "/health", wire.Health, None)

    def revoke(self, golem_id: str) -> None:
        self.link.call("DELETE", f"/golems/{golem_id}", wire.Done, self._owner_token)

    def query(self, query: wire.Query) -> wire.Results:
        return self._call("GET", "/query", wire.Results, params=query.model_dump(mode="json", exclude_defaults=True))

    def clade_entries(self, after: int = 0, limit: int = limits.RESULTS) -> wire.EntryPage:
        """What the others shared, oldest first. A bloodstain's warnings are among them."""
        return self._call("GET", "/clade/entries", wire.EntryPage, params={"after": after, "limit": limit})

    def alerts(self, after: int = 0, limit: int = limits.RESULTS) -> wire.AlertPage:
        """The others' alerts, oldest first, under a cursor of their own."""
        return self._call("GET", "/clade/alerts", wire.AlertPage, params={"after": after, "limit": limit})

    def peers(self) -> list[wire.Peer]:
        return self._call("GET", "/clade/peers", wire.Peers).peers

    def sense(self, domains: Sequence[str] = (), regime: str | None = None) -> list[wire.Pheromone]:
        params = {"domains": list(domains)} | ({} if regime is None else {"regime": regime})
        return self._call("GET", "/pheromone/sense", wire.Pheromones, params=params).pheromones

    def graveyard(self, skip: int = 0) -> list[wire.Grave]:
        """Newest first, a page at a time."""
        return self._call("GET", "/graveyard", wire.Graveyard, params={"skip": skip}).graves

    def restore(self, golem_id: str) -> wire.Snapshot | None:
        try:
            return self._call("GET", f"/snapshot/{golem_id}", wire.Snapshot)
        except StyxRefused as refusal:
            if refusal.status == 404:
                return None
            raise

    def _call(
        self,
        method: str,
        path: str,
        answer: type[_A],
        body: BaseModel | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> _A:
        return self.link.call(method, path, answer, self._owner_token, body, params)


class StyxClient(OwnerClient):
    """One Golem's. It enrols at its first call, and again if Styx has forgotten its token."""

    def __init__(self, link: Link, owner_token: str, golem_id: str, life: str, generation: int = 0) -> None:
        super().__init__(link, owner_token)
        self.golem_id, self._life, self._generation = golem_id, life, generation
        self._key = signing.key_of(owner_token, golem_id, life)
        self._token: str | None = None

    def enrol(self) -> str:
        address = signing.address_of(self._key)
        asked = wire.Enrolment(golem_id=self.golem_id, life=self._life, generation=self._generation, address=address)
        self._token = token = self.link.call("POST", "/golems", wire.Enrolled, self._owner_token, asked).token
        return token

    def put(self, entry: wire.NewEntry) -> wire.Stored:
        return self._call("POST", "/entries", wire.Stored, entry)

    def heartbeat(self, beat: wire.Heartbeat) -> list[wire.Peer]:
        """Returns the others, so that a sync needs no second call."""
        return self._call("POST", "/clade/heartbeat", wire.Peers, beat).peers

    def alert(self, alert: wire.NewAlert) -> None:
        self._call("POST", "/clade/alerts", wire.Done, alert)

    def deposit(self, deposit: wire.Deposit) -> None:
        self._call("POST", "/pheromone/deposit", wire.Done, deposit)

    def back_up(self, snapshot: wire.Snapshot) -> None:
        self._call("PUT", f"/snapshot/{self.golem_id}", wire.Done, snapshot)

    def leave_bloodstain(self, stain: wire.Bloodstain) -> wire.Stored:
        """Signs it. A Golem has one, and the first stays."""
        return self._call("POST", "/bloodstain", wire.Stored, signing.sign(stain, self._key))

    def _call(
        self,
        method: str,
        path: str,
        answer: type[_A],
        body: BaseModel | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> _A:
        if self._token:
            try:
                return self.link.call(method, path, answer, self._token, body, params)
            except TokenRefused:
                self._token = None
        return self.link.call(method, path, answer, self.enrol(), body, params)
