"""The exceptions and the warning."""


class Error(Exception):
    """The base of Crumple's exceptions. A file that cannot be written raises OSError."""


class InputError(Error, ValueError):
    """The scenario, or an argument, is wrong. The message is the one that the command would print.

    Attributes:
        cause: What is wrong.
        key: The scenario key at fault, such as "pile.0.size", if there is one.
        place: Where it was written, such as "rig.toml:12:8", if that is known.
        help: What to do about it, if that is known.
    """

    def __init__(
        self,
        message: str,
        cause: str | None = None,
        key: str | None = None,
        place: str | None = None,
        help: str | None = None,
    ) -> None:
        super().__init__(message)
        self.cause = cause or message
        self.key = key
        self.place = place
        self.help = help


class UnstableError(Error, RuntimeError):
    """The run cannot go on, and what it has computed is not a result."""


class DeviceError(Error, RuntimeError):
    """There is no adapter, or the device or the machine could not do what was asked."""


class CrumpleWarning(UserWarning):
    """Something makes a scenario or its result doubtful."""
