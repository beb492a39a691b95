"""Numbers to files: results, findings, tables and plots."""
