"""Builds the installers: a real CPython, locked wheels and the app, packed for each system."""
