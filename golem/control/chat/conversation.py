"""Chat's commands, once for every platform. Authority follows the numeric user id, and content follows the room."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from golem.control import inspection
from golem.control.chat import binding as binder
from golem.control.chat import muting, reports
from golem.control.chat.allowance import Allowance
from golem.control.chat.channels import DISCORD
from golem.control.commanding import giving
from golem.control.settings import Settings
from golem.core.calendar import duration_text
from golem.core.errors import BadInput
from golem.core.payloads import CommandKind
from golem.core.visibility import Visibility
from golem.store import bindings, bookmarks
from golem.store.bindings import Binding
from golem.store.database import Database

CONFIRM_S: Final = 60
STALE_S: Final = 120
GUESSES: Final = 5
SLOW_DOWN: Final = "Too fast: one command a second, and ten looks at a Golem a minute."


@dataclass(frozen=True, slots=True)
class Verb:
    about: str
    takes: str = ""
    required: bool = False
    controls: bool = False
    private: bool = False


VERBS: Final = {
    "status": Verb("How your Golems are doing", "name"),
    "portfolio": Verb("Cash and positions", "name", private=True),
    "mute": Verb("Turn alerts off", "alerts", private=True),
    "unmute": Verb("Turn alerts on, such as trades or milestones", "alerts", private=True),
    "pause": Verb("Stop trading, but keep the stops", "name", controls=True),
    "resume": Verb("Trade again", "name", controls=True),
    "kill": Verb("Sell everything and end the lineage", "name", controls=True),
    "confirm": Verb("Confirm a kill by typing the name", "name", required=True, controls=True),
    "bind": Verb("Enter a code from golem chat bind", "code", required=True),
    "unbind": Verb("Give up your access, and stop all alerts"),
    "help": Verb("List the commands and your alerts"),
}
_NEVER_LIMITED: Final = ("pause", "kill", "confirm")


@dataclass(frozen=True, slots=True)
class Heard:
    platform: str
    user_id: str
    message_id: str  # the same if it is delivered again
    sent_at: float
    private: bool  # whether only the user and the bot can read the chat
    verb: str | None  # None for text that is no command
    argument: str

    @property
    def user(self) -> str:
        return f"{self.platform}:{self.user_id}"

    def spelt(self, verb: str) -> str:
        return f"/golem {verb}" if self.platform == DISCORD else f"/{verb}"


@dataclass(slots=True)
class Talk:
    """What must outlast a restart, for one bound user."""

    handled: dict[str, float] = field(default_factory=dict)  # the messages too young to be refused as stale
    doomed: str | None = None  # the lineage whose kill waits for its name
    asked_at: float = 0.0


class Conversation:
    def __init__(self, settings: Settings, database: Database, clock: Callable[[], float]) -> None:
        self._settings, self._database, self._clock = settings, database, clock
        self._commands, self._looks = Allowance(1, 1), Allowance(10, 60)
        self._guesses, self._notices = Allowance(GUESSES, binder.CODE_LIFE_S), Allowance(1, 60)

    def answer(self, heard: Heard) -> str | None:
        """None where the best answer is silence: to a repeat, to chatter, or to one who has just been told."""
        database = self._database
        if not heard.private:
            binder.burn(database, heard.argument, self._clock())
        with database.read() as connection:
            binding = bindings.find(connection, heard.platform, heard.user_id)
            talk = bookmarks.find(connection, binder.TALK, heard.user, Talk) or Talk()
        if heard.message_id in talk.handled or (heard.verb is None and not heard.private):
            return None
        if heard.verb == "bind":
            return self._bind(heard)
        if binding is None:
            how = f"Its owner runs golem chat bind, and you send me the code in private with {heard.spelt('bind')}."
            return self._notice(heard, "stranger", f"I answer only users who are bound to this Golem home. {how}")
        if (age_s := self._clock() - heard.sent_at) > STALE_S:
            late = f"That was sent {duration_text(age_s)} ago, so I did nothing. Send it again if you still mean it."
            return self._notice(heard, "stale", late)
        verb = heard.verb or ("confirm" if talk.doomed else "help")
        if not self._is_allowed(heard, verb):
            return self._notice(heard, "fast", SLOW_DOWN)
        try:
            reply = self._obey(heard, verb, binding, talk)
        except BadInput as refusal:
            reply = str(refusal)
        self._remember(heard, talk)
        return reply

    def _notice(self, heard: Heard, kind: str, words: str) -> str | None:
        """Discord shows an error unless every command is answered."""
        return words if heard.platform == DISCORD or self._notices.take(f"{kind} {heard.user}", self._clock()) else None

    def _is_allowed(self, heard: Heard, verb: str) -> bool:
        if verb in _NEVER_LIMITED:
            return True
        is_look = verb in ("status", "portfolio")
        return self._commands.take(heard.user, heard.sent_at) and (
            not is_look or self._looks.take(heard.user, heard.sent_at)
        )

    def _remember(self, heard: Heard, talk: Talk) -> None:
        database, oldest = self._database, self._clock() - STALE_S
        with database.write() as connection:
            if bindings.find(connection, heard.platform, heard.user_id) is None:
                return
            with bookmarks.amend(database, connection, binder.TALK, heard.user, Talk) as kept:
                kept.handled = {each: at for each, at in kept.handled.items() if at >= oldest}
                kept.handled[heard.message_id] = heard.sent_at
                if heard.verb in (None, "kill", "confirm"):
                    kept.doomed, kept.asked_at = talk.doomed, talk.asked_at

    def _bind(self, heard: Heard) -> str | None:
        now = self._clock()
        if not heard.private:
            burnt = "A code that others have seen no longer works. Make a new one, and send it to me in private."
            return self._notice(heard, "burnt", burnt)
        if not self._guesses.take(heard.user, now):
            return self._notice(heard, "guesses", "Too many tries. Wait ten minutes, then use a new code.")
        if (binding := binder.redeem(self._database, heard.platform, heard.user_id, heard.argument, now)) is None:
            return "That code is wrong, used or too old. golem chat bind makes a new one."
        self._remember(heard, Talk())
        return f"You are bound, and alerts will come here.\n{_help(heard, binding)}"

    def _obey(self, heard: Heard, verb: str, binding: Binding, talk: Talk) -> str:
        database, known = self._database, VERBS.get(verb)
        if known is None:
            return f"There is no such command. {heard.spelt('help')} lists them."
        if known.private and not heard.private:
            return "Ask me that in private."
        if known.controls:
            return self._control(heard, verb, binding, talk)
        match verb:
            case "status":
                viewer = Visibility.OWNER if heard.private else Visibility.PUBLIC
                return reports.status(database, self._known(heard), viewer)
            case "portfolio":
                return reports.portfolio(database, self._known(heard))
            case "mute" | "unmute":
                return muting.choose(database, binding, heard.argument, wanted=verb == "unmute")
            case "unbind":
                binder.unbind(database, heard.platform, heard.user_id)
                return "You are unbound, and will get no more alerts."
        return _help(heard, binding)

    def _control(self, heard: Heard, verb: str, binding: Binding, talk: Talk) -> str:
        if binder.CONTROL not in binding.permissions:
            return "You may only read. golem chat bind --control makes a code that allows this."
        doomed = talk.doomed
        talk.doomed = None
        if verb == "confirm":
            if doomed is None or heard.sent_at - talk.asked_at > CONFIRM_S:
                return f"Nothing was killed: the name must follow {heard.spelt('kill')} within {CONFIRM_S} seconds."
            if heard.argument != doomed:
                return f"That is not its name, so nothing was killed. Start again with {heard.spelt('kill')}."
            return self._give(heard, doomed, CommandKind.KILL)
        name = self._known(heard) or self._only(heard, verb)
        if verb != "kill":
            return self._give(heard, name, CommandKind(verb))
        with self._database.read() as connection:
            lineage, _ = inspection.locate(connection, name)
        if lineage.ended:
            return f"{lineage.name} has already ended."
        talk.doomed, talk.asked_at = lineage.name, heard.sent_at
        return (
            f"This sells everything and ends {lineage.name} for good. "
            f"To go on, send {heard.spelt('confirm')} with its name within {CONFIRM_S} seconds."
        )

    def _known(self, heard: Heard) -> str:
        """The refusal does not quote the name, so nobody can put words in the bot's mouth."""
        if heard.argument:
            with self._database.read() as connection:
                try:
                    inspection.locate(connection, heard.argument)
                except BadInput:
                    raise BadInput(f"No Golem has that name. {heard.spelt('status')} lists them.") from None
        return heard.argument

    def _only(self, heard: Heard, verb: str) -> str:
        living = inspection.living_names(self._database)
        if len(living) != 1:
            raise BadInput(f"Say which, as in {heard.spelt(verb)} {living[0]}." if living else "No Golem is alive.")
        return living[0]

    def _give(self, heard: Heard, name: str, kind: CommandKind) -> str:
        request_id = f"{heard.platform}:{heard.message_id}"
        given = giving.give(self._settings, self._database, name, kind, request_id=request_id)
        return f"{given.golem_id}: {given.message if heard.private else f'the {kind} is {given.status}.'}"


def _help(heard: Heard, binding: Binding) -> str:
    lines = [
        f"{heard.spelt(name)}{f' [{verb.takes}]' if verb.takes else ''}: {verb.about}."
        for name, verb in VERBS.items()
        if not verb.required and (binder.CONTROL in binding.permissions or not verb.controls)
    ]
    return "\n".join([*lines, muting.describe(binding)] if heard.private else lines)
