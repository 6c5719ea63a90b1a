"""report.html: one file, with no script and nothing to fetch."""

from ccn_vo.report.page import render_report

__all__ = ["render_report"]
