"""Errors, classed by who can fix them. Every layer may import this module."""


class RMathError(Exception):
    """Base of every error that rmath-agent raises on purpose."""

    exit_code = 3


class InputError(RMathError, ValueError):
    """Bad input or usage: the caller can fix it."""

    exit_code = 2


class ModelError(RMathError):
    """The model or its server failed on one request."""


class ModelUnavailableError(ModelError):
    """No request can succeed until the user acts: a bad key, a spent quota, a missing model."""


class SolverError(RMathError):
    """The solver ran out of budget, or returned a world that does not hold."""
