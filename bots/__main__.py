"""`python -m bots` is `mullover`."""

from bots.cli import main

main()
