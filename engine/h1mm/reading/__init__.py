"""Observation files, as people save them: file → source → rows → headings → table → `Observations`."""
