"""The one kind of error that users are meant to see."""


class AhmmError(Exception):
    """A refusal whose message names the place and the cause, fit to show as it is."""
