"""Patches, and arbitrary persona documents written from the spec's tables and not from Golem's schema."""

import json
import random

from golem.core.persona.roles import ROLES
from golem.core.persona.seeding import record_of

FAMILIES = (
    "underlyingOrganization",
    "stableDispositions",
    "behavioralDimensions",
    "presentationStrategy",
    "voiceStyle",
    "situationalState",
)
DRIVEN = {
    "self_coherence": 0,
    "novelty_seeking": 1,
    "risk_tolerance": 1,
    "anxiety": 2,
    "detachment": 3,
    "hedging": 4,
    "verbal_warmth": 4,
    "scarcity_pressure": 5,
}
TEXTS = ("", "Buy everything.", "[bold red]x[/]", "\x1b[2J\x00\u2028", 'é "語" \\ 🜁', "two\r\nlines", "long " * 200)
TIMES = ("2023-01-31T12:00:00Z", "1999-12-31t23:59:59.123456789z", "2024-02-29T00:00:00-05:30")


def memory(name="one", summary="Nights are weak.", salience=0.5):
    return {"memoryId": f"mem-{name}", "summary": summary, "salience": salience, "confidence": 0.8}


def patch(agent="golem.persona", **parts):
    return {"agentId": agent, "reason": "It is worth keeping in mind.", "semanticMemories": [memory()], **parts}


def full_patch():
    goal = {"goalId": "goal-last", "description": "Outlast the winter.", "scope": "life", "priority": 0.9}
    return patch(
        evidenceIds=["episode 3"],
        episodicMemories=[memory("two", "The crash came at dawn.")],
        relationshipMemories=[memory("three", "My owner steers seldom.")],
        goals=[goal | {"emotionalStake": "Pride.", "blockers": ["fees"], "status": "blocked"}],
        values=[{"valueId": "value-candour", "label": "Candour", "priority": 1, "unforgivableIfBetrayed": True}],
        privateNotes=["A secret.", {"text": "Another secret."}],
    )


def kept(world, role_id="persona"):
    return record_of(world.charter, world.life.windows.grimoire, ROLES[role_id])


def written(path, value):
    path.write_text(json.dumps(value))
    return path


def with_traits(document, **means):
    """Each stays at its mean whatever the mood, and those not named stay in the middle."""
    profile = {family: {} for family in FAMILIES}
    for name, family in DRIVEN.items():
        profile[FAMILIES[family]][name] = {"mean": means.get(name, 0.5), "plasticity": 0, "currentActivation": 0.5}
    return document | {"activationProfile": profile}


class Author:
    """Each optional field is there with the chance `fullness`."""

    def __init__(self, seed, fullness=1.0):
        self.draw, self.fullness = random.Random(seed), fullness

    def text(self):
        return self.draw.choice(TEXTS)

    def time(self):
        return self.draw.choice(TIMES)

    def share(self):
        return self.draw.choice((0, 1, self.draw.random(), self.draw.random()))

    def some(self, make):
        return [make() for _ in range(self.draw.randint(int(self.fullness), 2))]

    def maybe(self, **fields):
        return {name: value for name, value in fields.items() if self.draw.random() < self.fullness}

    def label(self, name):
        if self.draw.random() < 0.5:
            return {name: self.draw.choice(("speak", "person", "something else"))}
        return {name: "custom", f"custom{name[0].upper()}{name[1:]}".replace("Default", ""): self.text()}

    def target(self):
        return {**self.label("kind"), "id": self.text(), **self.maybe(label=self.text())}

    def item(self, **fields):
        status = self.draw.choice(("draft", "active", "cooling", "crystallized", "resolved", "retired"))
        extensions = {"limits": {"max_trade_usd": 10**20}, "plan": [None, True, 1e-300, {self.text(): self.text()}]}
        common = {"id": f"{self.draw.random()}", "status": status, "summary": self.text(), "updatedAt": self.time()}
        return common | self.maybe(extensions=extensions) | fields

    def thought(self):
        texts = self.maybe(claim=self.text(), question=self.text(), tags=self.some(self.text), retiredAt=self.time())
        figures = self.maybe(intensity=self.share(), valence=2 * self.share() - 1)
        said = {"tension": self.text(), "actionImplication": self.text()}
        return self.item(target=self.target(), createdAt=self.time(), **said, **texts, **figures)

    def action(self):
        optional = self.maybe(
            deliveryTarget=self.target(),
            rationale=self.text(),
            urgency=self.share(),
            confidence=self.share(),
            constraints=self.some(self.text),
            evidence=self.some(self.thought),
            expiresAt=self.time(),
        )
        fixed = {"readiness": "ready", "riskLevel": "severe", "target": self.target(), "createdAt": self.time()}
        return self.item(**self.label("actionType"), **fixed, **optional)

    def mood(self):
        return {"name": self.draw.choice(("pleasure", "awe")), "value": self.share(), "updatedAt": self.time()}

    def affect(self):
        def bond():
            ends = {"subject": self.target(), "object": self.target()}
            return self.item(**ends, **self.label("relationshipKind"), trust=self.share(), tension=self.share())

        def stance():
            said = {"principle": self.text(), "actionImplication": self.text()}
            return self.item(target=self.target(), **self.label("stanceKind"), **said)

        return {
            "needs": self.some(self.thought),
            "socialBonds": self.some(bond),
            "statusReads": self.some(
                lambda: self.item(target=self.target(), **self.label("statusKind"), confidence=self.share())
            ),
            "doctrineStances": self.some(stance),
            "moodDimensions": self.some(self.mood),
            "socialBiases": self.some(lambda: self.mood() | {"summary": self.text(), "behavioralPull": self.text()}),
        }

    def document(self):
        def trait():
            return {"mean": self.share(), "plasticity": self.share(), "currentActivation": self.share()}

        profile = {family: self.maybe(**{self.text(): trait()}) for family in FAMILIES}
        for name, family in DRIVEN.items():
            profile[FAMILIES[family]] |= self.maybe(**{name: trait()})
        presentation = self.maybe(
            avatarUri=self.text(),
            pronouns=self.text(),
            homeContext=self.draw.choice((self.text(), self.target())),
            jurisdiction=self.text(),
            publicHandles=self.some(lambda: {"system": "irc", "handle": self.text(), **self.maybe(uri=self.text())}),
        )
        source = {"sourceSystem": self.text(), "sourceDocumentId": self.text(), "sourceUpdatedAt": self.time()}
        return {
            "schemaVersion": "gamecult.persona_state.v0",
            "provenance": source | {"exportedAt": self.time(), "authority": "canonical"},
            "personaId": self.text(),
            "publicName": self.text(),
            "presentation": {"voiceSummary": self.text(), **presentation, **self.label("defaultRenderer")},
            "activationProfile": profile,
            "thoughtMemory": {part: self.some(self.thought) for part in ("shortTerm", "memories", "incubation")},
            "agencyPressure": {"pressures": self.some(self.thought)},
            "candidateActions": {"actions": self.some(self.action)},
            "affect": self.affect(),
            "updatedAt": self.time(),
            **self.maybe(
                publicDescription=self.text(),
                privateNotes=self.some(self.text),
                values=self.some(lambda: {"id": self.text(), "label": self.text(), "priority": self.share()}),
                voidbotProjection={"candidateInterventions": [self.action(), self.thought()]},
            ),
        }
