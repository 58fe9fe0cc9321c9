"""Events of the roles."""

from golem.core.events.event import Event, event
from golem.core.visibility import Owner


@event("persona.patch_reviewed", audited=True)
class PatchReviewed(Event):
    role_id: Owner[str | None]
    author: Owner[str]  # "owner", "model" or "loop 2"
    sha256: Owner[str]  # of the patch, as sorted, compact JSON
    items: Owner[int]  # that were written
    refused_for: Owner[list[str]]

    def words(self) -> str:
        if self.refused_for:
            return f"Refused a self-patch ({self.author}): {'; '.join(self.refused_for)}"
        return f"The {self.role_id} role took in {self.items} item{'s' * (self.items != 1)} ({self.author})."
