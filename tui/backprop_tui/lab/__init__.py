"""A lab over SSH: what one student gets, and what the instructor sees."""
