"""Which validation gives the error to quote."""

from analysis.resampling.validation import Quote, quote

__all__ = ["Quote", "quote"]
