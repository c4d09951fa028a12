"""How large a dataset may be. The limits hold for what a compressed file unpacks to as well."""

from agent.errors import DatasetError

MAX_BYTES = 100_000_000
MAX_ROWS = 200_000
MAX_CELLS = 5_000_000


def check_size(*, size: int = 0, rows: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES:
        passed = f"{MAX_BYTES // 1_000_000} MB, packed or unpacked"
    elif rows > MAX_ROWS:
        passed = f"{MAX_ROWS:,} rows"
    elif cells > MAX_CELLS:
        passed = f"{MAX_CELLS:,} cells"
    else:
        return
    raise DatasetError(f"The file is over the limit of {passed}. Split it, or remove what the eval does not need.")
