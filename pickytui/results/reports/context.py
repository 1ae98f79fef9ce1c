"""What a report is asked about."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from pickytui.config.settings import AUDIT_SETTINGS
from pickytui.errors import UsageError
from pickytui.results.audit.stored import Audit, audit_for_filter
from pickytui.results.status.coverage import Gap
from pickytui.store.backends.database import Address
from pickytui.store.crawl import Crawl
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import did_you_mean, printable


class ReportContext(ExitStack):
    """`overrides` are settings of the audit that hold for this once. Reports that share an inquiry share its audit."""

    def __init__(
        self,
        crawl: Crawl,
        where: str = "",
        progress: Progress = no_progress,
        overrides: Mapping[str, Any] = {},
        earlier: Address | None = None,
    ) -> None:
        super().__init__()
        for name in overrides.keys() - AUDIT_SETTINGS:
            raise UsageError(f'unknown option "{printable(name, 80)}"{did_you_mean(name, list(AUDIT_SETTINGS))}')
        self.crawl, self.where, self.progress = crawl, where, progress
        self.settings = crawl.settings().changed(overrides)
        self.earlier = None if earlier is None else self.enter_context(Crawl(earlier))  # For the HTML report.

    @cached_property
    def audit(self) -> Audit:
        return self.enter_context(Audit(self.crawl, self.progress, settings=self.settings))

    def prepare_filter(self) -> None:
        audit_for_filter(self.crawl, self.where, self.progress, self.settings)

    @property
    def unchecked(self) -> list[Gap]:
        """What the audit lacked, if there was one."""
        return self.audit.gaps if "audit" in vars(self) else []
