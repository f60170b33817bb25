"""Counts tokens without a tokenizer, since most models' are not at hand."""

import math
import string

_WORDS = (string.ascii_letters + " ").encode()
_DIGITS = string.digits.encode()


def estimate_tokens(text: str) -> int:
    """An estimate that errs high: a prompt that overflows is cut by some servers without a word."""
    plain = text.encode("ascii", "ignore")
    symbols_and_digits = plain.translate(None, _WORDS)
    symbols = len(symbols_and_digits.translate(None, _DIGITS))
    digits = len(symbols_and_digits) - symbols
    letters = len(plain) - len(symbols_and_digits)
    return math.ceil(letters / 4 + digits + symbols / 2 + (len(text) - len(plain)) * 1.5)
