class Refusal(Exception):
    """The machine cannot do what it was asked. The text says why, to the user."""
