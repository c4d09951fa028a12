"""How much of a model's window a text takes."""


def tokens_in(text: str) -> int:
    """A cautious estimate for any tokenizer: one for each Chinese character, or for three Latin ones."""
    return len(text.encode(errors="replace")) // 3 + 1
