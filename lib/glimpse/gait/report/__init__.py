"""The paper's tables and figures, and the numbers that it prints."""

from glimpse.gait.report import figures, published
from glimpse.gait.report.tables import error_table, pivot_table, recognition_table

__all__ = ["error_table", "figures", "pivot_table", "published", "recognition_table"]
