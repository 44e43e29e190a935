"""Selects the charts for each kind of result."""

from collections.abc import Sequence

from evaldsl.diagnostics import Message
from evaldsl.report.charts.common import best_estimates, join_sentences
from evaldsl.report.charts.critical_difference import critical_difference_chart
from evaldsl.report.charts.holdout_shares import holdout_share_charts
from evaldsl.report.charts.learning_curve import learning_curves
from evaldsl.report.charts.model_intervals import interval_charts
from evaldsl.report.charts.style import LINE_STYLES, LineStyle
from evaldsl.report.charts.tree_diagram import decision_tree
from evaldsl.report.document import Picture
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Description, Estimate, Ranking


def for_estimates(estimates: Sequence[Estimate]) -> list[Picture]:
    """Return the chart that a test on one table gets without `show`, if there is one."""
    shares = {estimate.design.share or 0 for estimate in estimates}
    curved = [each for each in estimates if each.curve and (each.design.share or 0) == max(shares)]
    curves = learning_curves(*with_styles(curved, estimates))
    if len(shares) < 2:
        return curves or interval_charts(estimates)
    note = Message("pictures.shares.only", share=max(shares))
    noted = [picture._replace(caption=join_sentences([picture.caption, note])) for picture in curves]
    return noted or holdout_share_charts(estimates)


def for_ranking(ranking: Ranking) -> list[Picture]:
    return [critical_difference_chart(ranking)]


def for_description(description: Description) -> list[Picture]:
    tree = description.model_summary.tree
    return [] if tree is None else decision_tree(shorten(description.model), tree)


def with_styles(
    wanted: Sequence[Estimate], estimates: Sequence[Estimate]
) -> tuple[list[tuple[Estimate, LineStyle]], Message | None]:
    """Assign line styles. If there are enough for all, a model keeps its style in every chart."""
    shown, omitted_note = best_estimates(wanted, len(LINE_STYLES))
    holders = [id(estimate) for estimate in (estimates if len(estimates) <= len(LINE_STYLES) else shown)]
    return [(estimate, LINE_STYLES[holders.index(id(estimate))]) for estimate in shown], omitted_note
