"""From each kind of file, or a tool's output, to cells."""
