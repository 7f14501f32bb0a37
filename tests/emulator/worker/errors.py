"""The failures that the worker reports to its client."""


class RefusedError(Exception):
    """A request that cannot work as written. Nothing ran."""


class FaultError(Exception):
    """A kernel stopped before its end."""


class UnsupportedError(Exception):
    """An instruction that neither tinygrad nor the engine can execute."""
