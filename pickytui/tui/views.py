"""The five views, and the tabs of each. A tab is named by the word that `go_to` takes."""

from pickytui.tui.keys import NAMED

VIEWS = [NAMED[name] for name in ("live", "pages", "problems", "changes", "log")]


def _reports(*, of_changes: bool) -> dict[str, str]:
    from pickytui.results.reports.kinds import OF_AUDIT, OF_CHANGES, REPORTS

    kinds = (kind for kind in REPORTS if kind not in OF_AUDIT and (kind in OF_CHANGES) == of_changes)
    return {f"report {kind}": "Pages" if kind == "changes" else kind.capitalize() for kind in kinds}


def view_of(tab: str) -> str:
    if tab.startswith("report "):
        return "changes" if tab in _reports(of_changes=True) else "problems"
    return {"summary": "live", "tree": "pages", "traps": "problems", "workers": "problems"}.get(tab, tab)


def tabs_of(view: str, *, has_workers: bool) -> dict[str, str]:
    """Each with its title."""
    if view == "problems":
        workers = {"workers": "Workers"} if has_workers else {}
        return {"problems": "All", "traps": "Traps", **workers, **_reports(of_changes=False)}
    if view == "changes":
        return {"changes": "Latest", **_reports(of_changes=True)}
    return {"live": {"live": "Now", "summary": "Summary"}, "pages": {"pages": "List", "tree": "Tree"}}.get(view, {})
