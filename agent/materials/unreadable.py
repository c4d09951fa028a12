"""Why a file could not be read, in words that end the sentence "It was not read: …"."""

import codecs

from agent.errors import MulloverError
from agent.text.language import Language, Phrase

DAMAGED = Phrase("it is damaged. Save it again.", "文件已损坏，请重新保存。")
LOCKED = Phrase("it needs a password. Send a copy without one.", "文件需要密码，请发送没有密码的副本。")
EMPTY = Phrase("it holds no text.", "其中没有文字。")
NOT_TEXT = Phrase(
    'its text cannot be decoded. Save it again as UTF-8 (in Excel: Save As, "CSV UTF-8", or .xlsx).',
    "无法识别文件的文字编码。请另存为 UTF-8（Excel 中选择“CSV UTF-8”或 .xlsx）。",
)
UNSUPPORTED = Phrase(
    "I read PDF, Word (.docx), PowerPoint (.pptx), Excel, CSV, JSON, Parquet, HTML, email, zip, images and text.",
    "我能读取 PDF、Word（.docx）、PowerPoint（.pptx）、Excel、CSV、JSON、Parquet、HTML、邮件、zip、图片和文本。",
)
DISK_FULL = Phrase(
    "my disk has no room for the file. Tell whoever runs this bot.", "我的磁盘已没有空间存放这个文件，请告知运行者。"
)
TOO_LARGE = Phrase("it is over {megabytes} MB. Send a part of it.", "文件超过 {megabytes} MB，请只发送其中一部分。")

# The detector means what a browser means by these names, which is more than Python does.
_AS_WINDOWS = {"UTF-8": "utf-8-sig", "Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950"}


class Unreadable(MulloverError):
    def __init__(self, phrase: Phrase, **values: object) -> None:
        super().__init__(phrase)
        self.phrase = phrase
        self.values = values

    def reason(self, language: Language) -> str:
        return self.phrase(language, **self.values)

    def __str__(self) -> str:
        return self.reason("en")


def decode(content: bytes) -> str:
    """Text as Excel and Windows save it. The detector knows no UTF-16, which its byte-order mark names."""
    from chardetng_py import detect

    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_wide else detect(content, allow_utf8=True)
    try:
        return content.decode(_AS_WINDOWS.get(encoding, encoding))
    except UnicodeDecodeError:
        raise Unreadable(NOT_TEXT) from None
