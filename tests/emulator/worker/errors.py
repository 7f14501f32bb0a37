"""The failure that the worker reports to the engine."""


class UnsupportedError(Exception):
    """An instruction that the emulator cannot execute."""
