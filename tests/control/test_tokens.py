import shutil
from contextlib import closing

import pytest
from sqlalchemy import delete, insert

from golem.control import styx_hosting, tokens
from golem.control.home import open_database
from golem.control.privacy import privacy_of
from golem.control.tokens import Role
from golem.control.upkeep import backups
from golem.core.errors import BadInput
from golem.core.privacy import Privacy
from golem.store import tables
from golem.store.codec import encode
from golem.styx.service import accounts
from tests.stacks import Home
from tests.stored import Stored, plan_of, rows_of, settings_for


def test_golem_token_shows_makes_lists_revokes_and_rotates(tmp_path):
    with Home(tmp_path) as home:

        def role_of(secret):
            return (found := tokens.recognise(home.database, secret)) and found.role

        assert "no token yet" in home.golem("token", "list").out
        first = home.golem("token").out.strip()
        assert home.golem("token", "show", "--json").json == {"token": first} and role_of(first) == "owner"
        assert (home.path / "owner.token").stat().st_mode & 0o777 == 0o600
        reader = home.golem("token", "new", "read", "--label", "wall", "--json").json
        operator = home.golem("token", "new", "ops").out.strip()
        assert "wall" in (listed := home.golem("token", "list").out) and "golem_" not in listed
        assert first not in str(rows_of(home.database, tables.tokens))

        home.golem("token", "revoke", reader["id"])
        assert operator not in home.golem("token", "revoke", operator, code=2).err
        second = home.golem("token", "rotate").out.strip()
        assert list(map(role_of, (first, second, reader["token"], operator))) == [None, "owner", None, "ops"]
        home.golem("token", "revoke", tokens.recognise(home.database, second).id)
        assert home.golem("token").out.strip() != second and role_of(second) is None

        (home.path / "owner.token").write_text("damaged")
        assert role_of(home.golem("token").out.strip()) == "owner"
        assert "one line" in home.golem("token", "new", "read", "--label", "a\nb", code=2).err


def test_there_is_a_most_to_tokens_which_never_shuts_the_owner_out(database, tmp_path, monkeypatch):
    monkeypatch.setattr(tokens, "MOST", 1)
    tokens.issue(database, Role.READ)
    with pytest.raises(BadInput, match="Revoke one"):
        tokens.issue(database, Role.READ)
    assert tokens.recognise(database, tokens.local_owner(settings_for(tmp_path), database))


def test_a_restore_lets_nobody_back_in_and_loosens_no_privacy(database, tmp_path):
    def keep(privacy):
        with database.write() as connection:
            connection.execute(database.upsert(tables.privacy, "body"), {"lineage": "alice", "body": encode(privacy)})

    settings = settings_for(tmp_path, Stored(database, plan_of()).database)
    old_owner, (guest, guest_secret) = tokens.local_owner(settings, database), tokens.issue(database, Role.READ)
    keep(Privacy(publish_win_rate=False, publish_strategy_detail=True, clade_sharing_threshold=0.2))
    with database.write() as connection:
        connection.execute(insert(tables.bindings), {"platform": "telegram", "user_id": "1", "body": "{}"})
    backup = backups.back_up(settings)

    owner, later = tokens.local_owner(settings, database, rotate=True), tokens.issue(database, Role.READ)[1]
    tokens.revoke(database, guest.id)
    keep(Privacy(leaderboard_opt_out=True, publish_performance=False))
    with database.write() as connection:
        connection.execute(delete(tables.bindings))

    assert backups.restore(settings, backup).shut_out == 3
    admitted = [bool(tokens.recognise(database, each)) for each in (old_owner, guest_secret, owner, later)]
    assert (admitted, rows_of(database, tables.bindings)) == ([False, False, True, True], [])
    with database.read() as connection:
        kept = privacy_of(connection, "alice")
    assert kept == Privacy(leaderboard_opt_out=True, publish_performance=False, publish_win_rate=False)


def test_after_the_loss_of_both_databases_a_restore_brings_back_styx_and_the_owners_token(tmp_path):
    def styx_knows(secret):
        with closing((river := styx_hosting.open_river(settings)).database):
            return accounts.caller_of(river, secret) is not None

    settings = settings_for(tmp_path)
    with closing(open_database(settings)) as database, closing((river := styx_hosting.open_river(settings)).database):
        owner = tokens.local_owner(settings, database)
        accounts.admit_home(river, "a token at Styx")
    backup = backups.back_up(settings)
    assert not backups.restore(settings, backup).styx

    (settings.home / "golem.db").write_bytes(b"not a database" * 100)
    shutil.rmtree(settings.home / "styx")
    assert backups.restore(settings, backup).styx and styx_knows("a token at Styx")
    with closing(open_database(settings)) as database:
        assert tokens.recognise(database, owner).role is Role.OWNER

    (settings.home / "styx" / "styx.db").write_bytes(b"not a database" * 100)
    assert backups.back_up(settings).exists()  # the Golems are saved all the same
