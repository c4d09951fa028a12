"""The command's arguments, and the subcommands that start no run."""
