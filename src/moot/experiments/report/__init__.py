"""An experiment's results as a page, a picture and tables."""

from moot.experiments.report.exports import write_rows_csv, write_summary_csv
from moot.experiments.report.page import cost_plot_svg, render_html

__all__ = ["cost_plot_svg", "render_html", "write_rows_csv", "write_summary_csv"]
