"""What the kernel raises when a model breaks its rules."""


class KernelError(Exception):
    """A model, or the code that drives it, broke a rule of the kernel."""


class WiringError(KernelError):
    """Models or ports were put together in a way that has no meaning."""


class StallError(KernelError):
    """Models keep each other busy and time never advances."""


class CopyError(KernelError):
    """A simulation holds something that cannot be copied."""
