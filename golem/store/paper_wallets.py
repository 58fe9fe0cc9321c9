"""The paper venue's own book. It shares a database with the Golems, and never a transaction."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, bindparam, insert, select, update

from golem.core.trading.orders import Report
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import paper_identities, paper_requests, paper_wallets

_HOLD = select(paper_wallets).where(paper_wallets.c.address == bindparam("wallet")).with_for_update()
_SAVE = update(paper_wallets).where(paper_wallets.c.address == bindparam("wallet"))
_REPORT = select(paper_requests.c.report).where(
    paper_requests.c.address == bindparam("wallet"), paper_requests.c.request_id == bindparam("request")
)


class SqlWallet:
    def __init__(self, database: Database, connection: Connection, address: str, approved: bool, balances: str) -> None:
        self._database = database
        self._connection = connection
        self._address = address
        self.approved = approved
        self.balances: dict[str, int] = json.loads(balances)

    def report(self, request_id: str) -> Report | None:
        stored = self._connection.execute(_REPORT, {"wallet": self._address, "request": request_id}).scalar()
        return decode(Report, stored) if stored else None

    def record(self, request_id: str, report: Report) -> None:
        row = {"address": self._address, "request_id": request_id, "report": encode(report)}
        self._connection.execute(self._database.upsert(paper_requests, "report"), row)

    def register(self, golem_id: str, active: bool) -> int:
        mine = paper_identities.c.golem_id == golem_id
        if self._connection.execute(select(paper_identities.c.id).where(mine)).first() is None:
            self._connection.execute(insert(paper_identities), {"golem_id": golem_id, "active": active})
        elif not active:  # one way only, so a stalled attempt cannot bring a dead Golem's entry back
            self._connection.execute(update(paper_identities).where(mine), {"active": False})
        return int(self._connection.execute(select(paper_identities.c.id).where(mine)).scalar_one())


class SqlWallets:
    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def hold(self, address: str) -> Iterator[SqlWallet]:
        with self._database.write() as connection:
            if (row := connection.execute(_HOLD, {"wallet": address}).first()) is None:
                empty = {"address": address, "approved": False, "balances": "{}"}
                connection.execute(self._database.upsert(paper_wallets), empty)
                row = connection.execute(_HOLD, {"wallet": address}).one()
            wallet = SqlWallet(self._database, connection, address, row.approved, row.balances)
            yield wallet
            if (wallet.approved, balances := json.dumps(wallet.balances)) != (row.approved, row.balances):
                connection.execute(_SAVE, {"wallet": address, "approved": wallet.approved, "balances": balances})
