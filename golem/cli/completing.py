"""What a shell offers at Tab, beyond commands and flags."""

from golem.core.errors import GolemError


def lineage_names(incomplete: str) -> list[str]:
    """A key press creates and migrates nothing, and where the home cannot be read it offers nothing."""
    from golem.control.home import stored_names
    from golem.control.settings import load_settings

    try:
        return [name for name in stored_names(load_settings()) if name.startswith(incomplete)]
    except GolemError:
        return []


def template_names(incomplete: str) -> list[str]:
    from golem.strategies.templates import TEMPLATES

    return [name for name in TEMPLATES if name.startswith(incomplete)]
