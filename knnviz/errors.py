"""The one exception that knnviz raises for bad input."""


class InputError(ValueError):
    """Input that cannot be used. Its message is one line that names the cause and, where there is one, the cure."""
