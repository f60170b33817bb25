"""Writes a clause's number in the ways that word processors can."""

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
}
_LARGEST = 9999


def written(number: int, form: str) -> str:
    """`form` is one of Word's number formats. Any that is not known gives plain figures."""
    if form == "none":
        return ""
    if not 0 < number <= _LARGEST:
        return str(number)
    if number <= len(_SERIES.get(form, "")):
        return _SERIES[form][number - 1]
    match form:
        case "lowerLetter" | "upperLetter":
            letters = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
            return letters.upper() if form == "upperLetter" else letters
        case "lowerRoman":
            return _roman(number)
        case "upperRoman":
            return _roman(number).upper()
        case "decimalZero":
            return f"{number:02}"
        case "decimalFullWidth" | "decimalFullWidth2":
            return _digit_by_digit(number, "０１２３４５６７８９")
        case "ordinal":
            ending = (
                "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
            )
            return f"{number}{ending}"
        case "cardinalText" | "ordinalText" if number < 100:
            return _english(number, ordinal=form == "ordinalText").capitalize()
        case "ideographDigital" | "taiwaneseDigital":
            return _digit_by_digit(number, "〇一二三四五六七八九")
        case "chineseCounting" | "taiwaneseCounting" if number > 99:
            return _digit_by_digit(number, "〇一二三四五六七八九")
        case "chineseLegalSimplified":
            return _chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟")
        case "ideographLegalTraditional":
            return _chinese(number, "零壹貳參肆伍陸柒捌玖", "拾佰仟")
    if form.startswith(("chineseCounting", "taiwaneseCounting", "japaneseCounting")):
        counted = _chinese(number, "零一二三四五六七八九", "十百千")
        return counted[1:] if 10 <= number < 20 else counted
    return str(number)


def _roman(number: int) -> str:
    letters = ""
    for worth, numeral in _ROMAN:
        times, number = divmod(number, worth)
        letters += numeral * times
    return letters


def _english(number: int, ordinal: bool) -> str:
    small, tens = _SMALL.split(), _TENS.split()
    words = [small[number]] if number < 20 else [tens[number // 10 - 2], small[number % 10]]
    words = [word for word in words if word != "zero"]
    if ordinal:
        last = words[-1]
        words[-1] = _ORDINALS.get(last) or (f"{last[:-1]}ieth" if last.endswith("y") else f"{last}th")
    return "-".join(words)


def _digit_by_digit(number: int, digits: str) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _chinese(number: int, digits: str, units: str) -> str:
    text = ""
    for place, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        if digit:
            text += digits[digit] + ("", *units)[place]
        elif not text.endswith(digits[0]):
            text += digits[0]
    return text.rstrip(digits[0])
