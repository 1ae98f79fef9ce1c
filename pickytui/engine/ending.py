"""Whether an engine with nothing in flight has come to an end, and to which."""

from pickytui.engine.budget import Budget
from pickytui.engine.frontier import Frontier
from pickytui.engine.roster import Roster
from pickytui.model.values import Ending, Wanted
from pickytui.store.backlog import Backlog
from pickytui.util.text import plural


def ending_of(
    frontier: Frontier,
    roster: Roster,
    budget: Budget,
    backlog: Backlog,
    wanted: Wanted,
    elapsed: float,
    *,
    patient: bool,
) -> tuple[Ending, str] | None:
    """None while something is still to come. With `patient`, that includes held hosts."""
    settings = frontier.settings
    unmapped = settings.sitemaps and (
        roster.has_more
        or any(lane.robots_at and not (lane.mapped or lane.host.paused) for lane in frontier.lanes.values())
    )
    if not (budget.totals.queued or unmapped):
        return Ending.FINISHED, "finished"
    if wanted is not Wanted.RUN:
        return None
    if limit := budget.reached(elapsed):
        return Ending.LIMIT, f"stopped at {limit}"
    if frontier.unplaced or frontier.next_due(with_holds=patient) is not None or roster.has_more:
        return None
    if any(lane.errands or lane.awaits_robots for lane in frontier.lanes.values() if lane.host.paused):
        return None
    waiting, paused, full = backlog.waiting_hosts(settings.max_pages_per_host)
    if paused or (patient and full < waiting):
        return None
    if not waiting:
        return Ending.FINISHED, "finished"
    if full < waiting:
        return Ending.HELD, f"ended with {plural(waiting - full, 'host')} held"
    return Ending.LIMIT, f"stopped at --max-pages-per-host on {plural(full, 'host')}"
