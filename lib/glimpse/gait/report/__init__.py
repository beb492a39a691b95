"""The paper's tables and figures, and the numbers and claims that it prints."""

from glimpse.gait.report import claims, figures, published
from glimpse.gait.report.compute import against_compute
from glimpse.gait.report.departures import loss_labels, other_losses
from glimpse.gait.report.tables import TABLED_SETTINGS, error_table, pivot_table, recognition_table

__all__ = [
    "TABLED_SETTINGS", "against_compute", "claims", "error_table", "figures", "loss_labels", "other_losses",
    "pivot_table", "published", "recognition_table",
]  # fmt: skip
