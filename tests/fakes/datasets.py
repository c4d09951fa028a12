"""Reading a dataset that is one attached file."""

from agent.evals.datasets import Columns, read_uploads


def read_bytes(name, content, columns=None):
    return read_uploads({name: content}, columns or Columns())
