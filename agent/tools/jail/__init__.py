"""Real CPython, confined by Landlock, seccomp and resource limits. docs/sandbox.md says what that stops.

Four processes take part, and only the last runs or parses anything that a model wrote:

    client.py        in Mullover, lays out a workspace, and takes text and plain files from it afterwards
    parent.py        holds the imports, never a secret or a user's data, and forks for each program
    supervisor.py    watches one program, and ends it at a limit
    program.py       runs it, under confinement.py
"""
