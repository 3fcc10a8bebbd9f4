"""Spreadsheets and CSV. Each reader fills in a grid, whose rows `kb.readers.tables` labels."""

import os

# Where defusedxml is installed, openpyxl uses its parser, and a workbook takes half as long again to read.
os.environ.setdefault("OPENPYXL_DEFUSEDXML", "False")
