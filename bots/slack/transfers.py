"""Files to and from Slack."""

import io
from collections.abc import Sequence
from http import HTTPStatus

import aiohttp
from yarl import URL

from bots.core.delivery.outlet import PlatformError, TooLarge, Unreachable
from bots.core.delivery.reply import File
from bots.slack.api import DEADLINE, FILE_DEADLINE, WebApi
from storage.types import Place, Upload

_CANVAS = b"quip-canvas-content"  # the class of the element that holds one


async def upload(api: WebApi, place: Place, files: Sequence[File]) -> None:
    async with api.calling(FILE_DEADLINE) as client:
        await client.files_upload_v2(
            channel=place.chat,
            thread_ts=place.thread or None,
            file_uploads=[{"filename": file.name, "file": file.content} for file in files],
        )


async def download(api: WebApi, file: Upload, limit: int) -> bytes:
    if (file.size or 0) > limit:
        raise TooLarge(limit)
    if not is_slacks(file.handle, api.client.base_url):
        raise PlatformError(f"{file.name} is not stored in Slack, or is hidden from apps. Upload the file itself.")

    content = io.BytesIO()
    headers = {"Authorization": f"Bearer {api.client.token}"}  # aiohttp drops it on a redirect to another host
    stall = aiohttp.ClientTimeout(sock_connect=DEADLINE, sock_read=DEADLINE)
    async with api.calling(FILE_DEADLINE), api.session.get(file.handle, headers=headers, timeout=stall) as response:
        _check(response, file)
        async for chunk in response.content.iter_any():
            content.write(chunk)
            if content.tell() > limit:
                raise TooLarge(limit)
    # A real HTML file comes as an attachment. A canvas does not, and nor does the login page.
    if response.content_type == "text/html" and not response.content_disposition and _CANVAS not in content.getvalue():
        raise PlatformError(
            f"Slack sent its login page instead of {file.name}. Give the app the scope files:read, and reinstall it; "
            "a canvas must also be shared with this conversation."
        )
    return content.getvalue()


def is_slacks(address: str, api_url: str) -> bool:
    """A file that is only linked, as from Google Drive, has an address of anyone's choosing."""
    try:
        url, api = URL(address), URL(api_url)
    except ValueError:
        return False
    if (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port):
        return True
    return url.scheme == "https" and f".{url.host}".endswith((".slack.com", ".slack-gov.com"))


def _check(response: aiohttp.ClientResponse, file: Upload) -> None:
    if response.status == HTTPStatus.TOO_MANY_REQUESTS or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise Unreachable(f"Slack could not hand over {file.name} just now (HTTP {response.status}). Try again.")
    if response.status != HTTPStatus.OK:
        raise PlatformError(f"Slack did not hand over {file.name} (HTTP {response.status}). Upload it again.")
