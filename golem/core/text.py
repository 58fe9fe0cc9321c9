"""Text from outside, made fit to show."""


def blank_controls(text: str, but: str = "") -> str:
    """With a space for each character that cannot be printed, such as one that a terminal would obey."""
    return "".join(char if char.isprintable() or char in but else " " for char in text)
