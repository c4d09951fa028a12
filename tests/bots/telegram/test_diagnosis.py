from tests.fakes.loopback import free_port


async def faults(adapter):
    return [finding.detail for finding in await adapter.diagnose() if not finding.ok]


async def test_a_sound_bot_passes_and_nothing_is_changed(telegram, adapter):
    findings = await adapter.diagnose()
    assert all(finding.ok for finding in findings) and "@mullover_bot" in findings[0].detail
    assert [call.method for call in telegram.calls] == ["getMe", "getWebhookInfo"]


async def test_a_wrong_token(connect):
    [fault] = await faults(connect("1:wrong"))
    assert "TELEGRAM_BOT_TOKEN" in fault


async def test_telegram_out_of_reach(connect):
    [fault] = await faults(connect(api_url=f"http://127.0.0.1:{free_port()}"))
    assert "TELEGRAM_PROXY" in fault


async def test_privacy_mode(telegram, adapter):
    telegram.privacy_mode = True
    [fault] = await faults(adapter)
    assert "/setprivacy" in fault


async def test_a_stale_webhook_is_named_without_its_path(telegram, adapter):
    telegram.webhook = {"url": f"https://old.test/{telegram.token}"}
    [fault] = await faults(adapter)
    assert "old.test" in fault and telegram.token not in fault
