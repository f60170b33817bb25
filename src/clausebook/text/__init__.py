"""Dates, durations, sums and numbers as people write them, in English and Chinese, with their offsets."""

from clausebook.text.blanks import blanks
from clausebook.text.dates import DateMention, date_order_of, dates
from clausebook.text.durations import DurationMention, durations, same_duration
from clausebook.text.money import AmountMention, amounts, currencies
from clausebook.text.numbers import NumberMention, numbers

__all__ = [
    "AmountMention",
    "DateMention",
    "DurationMention",
    "NumberMention",
    "amounts",
    "blanks",
    "currencies",
    "date_order_of",
    "dates",
    "durations",
    "numbers",
    "same_duration",
]
