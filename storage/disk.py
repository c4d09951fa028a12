"""The disk under the data folder: whether it has room, and whether it lasts."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import psutil

from storage.sql.database import StorageError

SPARE_BYTES = 5 << 20  # what SQLite needs to keep its log going

# For each host that starts every process on a fresh disk: a variable that it sets, and its name.
_THROWAWAY_HOSTS = {
    "DYNO": "Heroku or Dokku",
    "K_SERVICE": "Cloud Run or Knative",
    "GAE_INSTANCE": "App Engine",
    "RENDER": "Render",
    "RAILWAY_REPLICA_ID": "Railway",
    "FLY_MACHINE_ID": "Fly.io",
    "KOYEB_INSTANCE_ID": "Koyeb",
    "CONTAINER_APP_REPLICA_NAME": "Azure Container Apps",
}
_HOSTS_OWN = ("/", "/app", "/tmp")  # where such a host mounts the disk that it discards


def has_room(folder: Path, size: int = 0) -> bool:
    """For this many more bytes. The folder need not exist yet."""
    return shutil.disk_usage(_nearest_that_exists(folder)).free >= size + SPARE_BYTES


def require_lasting(folder: Path, environment: Mapping[str, str]) -> None:
    """On such a host only a mounted volume lasts."""
    host = next((name for variable, name in _THROWAWAY_HOSTS.items() if environment.get(variable)), None)
    if host and not _is_on_a_volume(folder.resolve()):
        raise StorageError(
            f"This is {host}, which discards its disk at each restart, and {folder} is not on a volume. SQLite would "
            "lose every conversation there. Set DATABASE_URL to a PostgreSQL database, or mount a volume and set "
            "MULLOVER_DATA_DIR to it."
        )


def _is_on_a_volume(folder: Path) -> bool:
    mounts = [each for each in psutil.disk_partitions(all=True) if folder.is_relative_to(each.mountpoint)]
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    return mount is not None and mount.mountpoint not in _HOSTS_OWN and mount.fstype != "tmpfs"


def _nearest_that_exists(folder: Path) -> Path:
    return next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
