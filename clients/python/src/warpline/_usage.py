"""What a tenant has used of the service."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class DailyUsage(NamedTuple):
    """The use on one day, in UTC."""

    date: datetime.date
    jobs: int
    device_seconds: float
    bytes_in: int
    bytes_out: int


@dataclass(frozen=True)
class Usage:
    """A tenant's use on each day that had any, oldest first, and what it stores now.

    With the operator's key `tenant` is None, the figures are sums, and `tenants` has each tenant's own.
    """

    tenant: str | None
    days: tuple[DailyUsage, ...]
    stored_bytes: int
    quota_bytes: int | None
    tenants: tuple[Usage, ...]

    @classmethod
    def _of(cls, usage: Mapping[str, Any]) -> Usage:
        days = tuple(
            DailyUsage(
                datetime.date.fromisoformat(it["date"]), it["jobs"], it["deviceSeconds"], it["bytesIn"], it["bytesOut"]
            )
            for it in usage["days"]
        )
        tenants = tuple(map(cls._of, usage.get("tenants", ())))
        return cls(usage.get("tenant"), days, usage["storedBytes"], usage.get("quotaBytes"), tenants)
