"""How much is read before a file is refused. The limit on bases is `engine.rna.alphabet.MAX_LENGTH`."""

MAX_FILE_BYTES = 1_000_000_000
"""One file, after unpacking."""

MAX_WORKBOOK_BYTES = 200_000_000
"""One xlsx workbook, after unpacking."""

MAX_RECORD_BYTES = 20_000_000
"""One line, or the lines of one record."""

MAX_WINDOW_RECORDS = 100_000
"""Records held in the window at once. The command line streams, and has no such limit."""


def megabytes(size: int) -> str:
    return f"{size / 1e6:,g} MB"
