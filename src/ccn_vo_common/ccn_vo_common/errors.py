"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Bad input or settings. The message is one line that names the cause and, where there is one, the fix."""
