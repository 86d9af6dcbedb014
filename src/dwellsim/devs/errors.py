"""What the kernel raises when a model breaks its rules."""


class KernelError(Exception):
    """A model, or the code that drives it, broke a rule of the kernel."""


class WiringError(KernelError):
    """The error for models or ports that were put together in a way that has no meaning."""


class StallError(KernelError):
    """The error for models that keep each other busy, so that time never advances."""


class CopyError(KernelError):
    """A simulation holds something that cannot be copied."""
