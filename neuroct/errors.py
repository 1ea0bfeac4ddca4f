"""The one error that a user can fix."""


class InputError(Exception):
    """An input that cannot be used. The message is one line that names the cause and the way out."""
