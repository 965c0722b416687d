"""Printing the ledger's reports."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Any

from zhusou.terminal import printable


def as_json(report: Any) -> str:
    """Return dataclasses as JSON, with times in ISO 8601 and control characters escaped."""

    def plain(value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime) else asdict(value)

    text = json.dumps(report, default=plain, ensure_ascii=False, indent=2)
    return text if printable(text) == text else json.dumps(report, default=plain, indent=2)


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"
