"""The text of a file, whichever way it was saved."""

import codecs
import re
import unicodedata
from pathlib import Path


def read_text(path: Path, encoding: str | None = None, notes: list[str] | None = None) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252. Lines end in a line feed."""
    raw = path.read_bytes()
    try:
        text = raw.decode(encoding or _unicode_encoding(raw))
    except LookupError:
        raise ValueError(f"{path}: there is no text encoding called {encoding!r}.") from None
    except UnicodeDecodeError as error:
        # Some valid UTF-8 beside the bad byte means damage, or two files joined.
        mixed = len(re.findall("[\xa0-\u017f\u2010-\u20ac]", raw.decode(errors="ignore"))) > 2
        text = raw.decode("cp1252", errors="replace")
        if encoding or mixed or error.encoding != "utf-8" or "\ufffd" in text:
            line = raw.count(b"\n", 0, error.start) + 1
            raise ValueError(
                f"{path}, line {line}: this is not text in {encoding or 'one known encoding'}. "
                "Save it as UTF-8, or name its encoding with --encoding."
            ) from None
        if notes is not None:
            notes.append("The text is not UTF-8, so it was read as Windows-1252 (see --encoding).")
    text = re.sub(r"\r\r?\n?(?<=\n)|\r", "\n", text) if "\r" in text else text
    text = text.replace("\ufeff", "").replace("\u200b", "").removesuffix("\x1a")
    if "\0" in text:  # the padding of a fixed-width export
        text = re.sub(r'(?<!\0)\0++(?=[,;\t|"\n]|$)', "", text)
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise ValueError(f"{path}, line {line}: this is not text, nor a known binary format.")
    if text.startswith("```"):  # pasted with its code fence
        text = re.sub(r"(?m)^```\w*$", "", text)
    return unicodedata.normalize("NFC", text)


def legacy_encoding(path: Path, encoding: str | None) -> str | None:
    """Return the `encoding` given for another file if this one is not Unicode, and else None."""
    raw = path.read_bytes()
    try:
        raw.decode(_unicode_encoding(raw))
    except UnicodeDecodeError:
        return None if "utf" in str(encoding).lower() else encoding
    return None


def _unicode_encoding(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = raw[:400:2], raw[1:400:2]
    for high, low, name in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if len(high) > 3 and high.count(0) > 0.6 * len(high) and not low.count(0):
            return name
    return "utf-8"
