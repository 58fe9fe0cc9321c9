"""Amounts of dollars, blurred for those who may not know them exactly."""

from typing import Final

BUCKETS: Final = {0: "$0", 10: "$1-10", 50: "$10-50", 200: "$50-200", 1_000: "$200-1K", 10_000: "$1K-10K"}
TOP_BUCKET: Final = "$10K+"


def bucket(usd: float) -> str:
    return next((label for most, label in BUCKETS.items() if usd <= most), TOP_BUCKET)


def signed_bucket(usd: float) -> str:
    return f"{'+' if usd > 0 else '-' if usd < 0 else ''}{bucket(abs(usd))}"
