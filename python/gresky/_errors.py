"""The package's exceptions."""


class Error(Exception):
    """The base of them all. A fault in a configuration is not one: it is a finding."""


class ParseError(Error, ValueError):
    """The text is not what its grammar allows, or the arguments do not go together."""


class AmbiguousError(ParseError):
    """The input has several readings. The message names them."""


class LimitError(ParseError):
    """The input is past a documented limit."""


class FileError(Error, OSError):
    """A file cannot be found or read."""
