"""Numbers to files: results, findings, tables and plots."""

from glimpse.report.findings import Finding, rank1_gain
from glimpse.report.results import Row

__all__ = ["Finding", "Row", "rank1_gain"]
