"""The AHMM Studio window."""
