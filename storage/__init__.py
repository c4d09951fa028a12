"""Everything that is kept: conversations, answers, usage and runs."""
