"""What needs no chat. The terminal, chat and evals all ask their questions through `asking`."""
