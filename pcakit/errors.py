"""The one exception that reaches users as a message and not as a traceback."""


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the remedy."""
