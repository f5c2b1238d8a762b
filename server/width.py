"""How many terminal cells text takes. wcwidth knows a few more cases, but its tables cost 7 MB and 100 ms."""

import unicodedata


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(map(character_width, text))


def character_width(character: str) -> int:
    if character < "\u0300":
        return 1
    # Hangul's medial and final jamo join the syllable before them, as marks do.
    if unicodedata.category(character) in ("Mn", "Me", "Cf") or "\u1160" <= character <= "\u11ff":
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
