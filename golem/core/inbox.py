"""Reading the owner's commands: each is applied once, in order, and answered in the same commit."""

from contextlib import suppress
from typing import Final

from golem.core.changes import Answer
from golem.core.errors import BadInput, HistoryLoading
from golem.core.events.trading import CommandAnswered, Steered
from golem.core.life import Life
from golem.core.lifecycle import Active, AnyState, Dead, Dreaming, Paused, Provisioning, Terminal, state_of
from golem.core.money import parse_amount
from golem.core.payloads import Command, CommandKind
from golem.core.ports import Reload
from golem.core.steering import SetParameters, parse_steer
from golem.core.trading import execution

_PRIORITIES: Final = {CommandKind.STEER: "normal", CommandKind.URGENT_STEER: "urgent"}
_AWAKE: Final = "Awake. The dream's finished steps stay in its journal."


def read_inbox(life: Life) -> None:
    commands = life.ports.journal.inbox()
    if not commands:
        return
    loading = woken = False
    for command in sorted(commands, key=lambda command: not command.kind.ends_lineage):  # a kill waits for nothing
        state = state_of(life)
        if _must_wait(life, state, command):
            if not (isinstance(state, Dreaming) and any(each.kind.wakes for each in commands)):
                break
            state, woken = state.wake(), True  # a pause behind a steer must not wait for the dream, nor pass the steer
        if loading and _needs_history(life, command):
            continue
        try:
            accepted, text = True, _AWAKE if woken and command.kind is CommandKind.WAKE else _apply(state, command)
        except HistoryLoading:  # its like wait behind it; a pause or "stop buying" must not wait for a feed
            loading = True
            continue
        except BadInput as refusal:
            accepted, text = False, str(refusal)
        life.changes.answers.append(Answer(command.request_id, accepted, text))
        life.emit(CommandAnswered(command.request_id, command.kind, command.argument, accepted, text))
        if accepted and command.kind in _PRIORITIES:
            life.emit(Steered(command.request_id, _PRIORITIES[command.kind]))
    if life.changes.answers:
        execution.dispatch(life)


def _must_wait(life: Life, state: AnyState, command: Command) -> bool:
    """A command to a lineage outlasts a birth or a hand-over: the next Golem to stand up answers it."""
    if command.kind.ends_lineage:
        return isinstance(state, Dead)
    if isinstance(state, Terminal):
        return life.state.death is not None and life.state.death.respawns
    changes_strategy = command.kind in (*_PRIORITIES, CommandKind.RETUNE, CommandKind.RELOAD)
    return isinstance(state, Provisioning | Dead) or (isinstance(state, Dreaming) and changes_strategy)


def _needs_history(life: Life, command: Command) -> bool:
    if command.kind in _PRIORITIES:
        with suppress(BadInput):
            return isinstance(parse_steer(command.argument, life.charter.strategy.parameters), SetParameters)
        return True  # it may name a parameter of the code that is waiting
    return command.kind in (CommandKind.RETUNE, CommandKind.RELOAD)


def _apply(state: AnyState, command: Command) -> str:
    assert not isinstance(state, Dead)
    kind = command.kind
    if kind is CommandKind.KILL:
        state.kill()
        return "Closing everything and ending the lineage."
    if kind.ends_lineage:
        state.destroy(command.argument, keep_positions=kind is CommandKind.DESTROY_KEEPING_POSITIONS)
        return "Ending the lineage."
    if isinstance(state, Provisioning | Terminal):
        raise BadInput("The Golem is dying, and no successor will follow.")
    return _apply_to_running(state, command)


def _apply_to_running(state: Active | Dreaming | Paused, command: Command) -> str:
    match command.kind, state:
        case CommandKind.STEER | CommandKind.URGENT_STEER, Active() | Paused() as awake:
            return awake.steer(command.argument, urgent=command.kind is CommandKind.URGENT_STEER)
        case CommandKind.RETUNE, Active() | Paused() as awake:
            return awake.retune(command.argument)
        case CommandKind.RELOAD, Active() | Paused() as awake:
            if not isinstance(command, Reload):
                raise BadInput("The database does not hold that code. Run golem reload again.")
            return awake.reload(command.choice)
        case CommandKind.PATCH, _:
            return state.patch(command)
        case CommandKind.PAUSE, Active() | Dreaming() as unpaused:
            unpaused.pause()
            return "Paused. Positions are kept, stops are watched, and credit still burns."
        case CommandKind.RESUME, Paused() as paused:
            paused.resume()
            return "Trading again."
        case CommandKind.APPROVE | CommandKind.DISABLE | CommandKind.FORGET | CommandKind.DREAM | CommandKind.WAKE, _:
            return _apply_to_mind(state, command)
        case _:
            return _apply_to_money(state, command)


def _apply_to_mind(state: Active | Dreaming | Paused, command: Command) -> str:
    match command.kind, state:
        case CommandKind.DREAM, Active() as active:
            return active.dream_soon()
        case CommandKind.DREAM, Paused():
            raise BadInput("A paused Golem does not dream. Resume it first.")
        case CommandKind.WAKE, Dreaming() as dreaming:
            dreaming.wake()
            return _AWAKE
        case CommandKind.APPROVE, _:
            return state.approve(command.argument)
        case CommandKind.DISABLE, _:
            return state.disable(command.argument)
        case CommandKind.FORGET, _:
            return state.forget(command.argument)
    return "It was already dreaming." if command.kind is CommandKind.DREAM else "It was not dreaming."


def _apply_to_money(state: Active | Dreaming | Paused, command: Command) -> str:
    match command.kind, state:
        case CommandKind.LIMIT, _:
            return state.set_limit(command.argument)
        case CommandKind.TOP_UP, _:
            return state.top_up(parse_amount(command.argument))
        case CommandKind.DEPOSIT, _:
            return state.deposit(parse_amount(command.argument))
        case CommandKind.WITHDRAW, _:
            return state.withdraw(parse_amount(command.argument))
    return "It was already paused." if command.kind is CommandKind.PAUSE else "It was not paused."
