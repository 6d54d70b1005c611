"""A class: rosters, worksheets, marks, and the folder of a lab."""
