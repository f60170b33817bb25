"""Dates, durations, sums and numbers as people write them, in English and Chinese, with their offsets."""

from clausebook.extractors.values.days import DateMention, date_order_of, dates
from clausebook.extractors.values.forms import blanks
from clausebook.extractors.values.money import AmountMention, amounts, currencies
from clausebook.extractors.values.numerals import NumberMention, numbers
from clausebook.extractors.values.periods import DurationMention, durations, same_duration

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
