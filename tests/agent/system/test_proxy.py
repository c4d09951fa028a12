import pytest

from agent.errors import MulloverError
from agent.system.proxy import proxy_for

API = "https://api.example.com/v1"
PROXY = "http://127.0.0.1:7890"


@pytest.mark.parametrize(
    ("variables", "url", "setting", "expected"),
    [
        ({"HTTPS_PROXY": PROXY}, API, None, PROXY),
        ({"HTTP_PROXY": PROXY}, API, None, None),
        ({"all_proxy": "socks://127.0.0.1:1080"}, API, None, "socks5://127.0.0.1:1080"),
        ({"HTTPS_PROXY": PROXY, "NO_PROXY": "other.org, .example.com"}, API, None, None),
        ({"HTTP_PROXY": PROXY}, "http://localhost:11434/v1", None, None),
        ({"HTTPS_PROXY": PROXY}, API, "None", None),
        ({"NO_PROXY": "*"}, API, "127.0.0.1:7890", PROXY),
    ],
)
def test_the_choice_of_a_proxy(monkeypatch, variables, url, setting, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(url, setting) == expected


@pytest.mark.parametrize("setting", ["ftp://me:hunter2@host", "http://me:hunter2@host:port", "http://"])
def test_a_malformed_proxy_is_refused_without_its_password(setting):
    with pytest.raises(MulloverError, match="must look like") as raised:
        proxy_for(API, setting)
    assert "hunter2" not in str(raised.value)
