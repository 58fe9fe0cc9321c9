"""Lives that ask a loopback model, and answers for it to give."""

from golem.assembly.model_plan import open_model
from golem.core.mind.episodes import remember
from golem.core.payloads import Stage

CHEAP = (1, 5)  # dollars a million tokens, as small models are priced
NIGHT_VETO = {"when": [{"feature": "hour_utc", "op": "<", "value": 10}], "effect": {"kind": "veto_entry"}}
ANSWERS = {
    "verdict": {"verdict": "keep", "reason": "Nothing is amiss."},
    "proposals": {"proposals": [{"type": "insight", "content": "Nights are weak.", "rule": None, "episode_ids": []}]},
    "patches": {"patches": []},
    "links": {"links": ["Each came at night."]},
    "threats": {"threats": [{"description": "the exchange fails", "fall_pct": 40, "speed": "sudden"}]},
    "fragments": {"fragments": ["What if mornings pay?"]},
    "text": {"text": "It was a quiet life."},
}
_OPENINGS = {
    "Review this moment": "verdict",
    "Review the playbook": "loop 2",
    "What might loosely": "onset",
    "Find a pattern": "nrem",
    "Imagine what": "rem",
    "Imagine up to": "threats",
    "Tell this dream": "integration",
    'Finish "what if': "fragments",
    "Turn these hunches": "liminal",
    "This agent has died": "testament",
}
KINDS = tuple(_OPENINGS.values())


def kind_of(user):
    return next(kind for opening, kind in _OPENINGS.items() if user.startswith(opening))


def asked(server):
    return [kind_of(request.user) for request in server.requests]


def sensible(request):
    return ANSWERS[request.schema["required"][0]]


def but(kind, answer):
    """Sensible, except to one kind of question. `answer` may be a function of the request."""

    def answering(request):
        if kind_of(request.user) != kind:
            return sensible(request)
        return answer(request) if callable(answer) else answer

    return answering


def ports(server, database, cap_usd=10, **settings):
    """For a World."""
    model = open_model(server.config(**settings), database, int(cap_usd * 1_000_000), "test")
    return {"model": lambda _: model}


def asleep(world):
    """Give it enough to dream of, and stop before the dream's first step."""
    world.run_until(lambda world: world.state.heartbeat.tick)
    for number in range(50):
        remember(world.life, "observation", f"Something happened, number {number}.")
    assert world.command("dream").accepted
    return world.run_until(lambda world: world.state.stage is Stage.DREAMING)


def awake(world):
    return world.run_until(lambda world: world.state.stage is not Stage.DREAMING)
