"""Numbers to files: results, findings, tables and plots."""

from glimpse.report.findings import Finding, Question, rank1_gain
from glimpse.report.results import Row

__all__ = ["Finding", "Question", "Row", "rank1_gain"]
