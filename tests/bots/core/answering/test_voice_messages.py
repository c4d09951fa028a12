from tests.fakes.model import Failure

SOUND = b"OggS and so on"


async def test_a_recording_is_asked_shown_and_remembered_on_both_platforms(world):
    model = world.model
    model.transcripts = ["六乘七是多少？", "Six <b>times</b>\nseven?", "We ship on Friday."]
    async with world.serving(MULLOVER_TRANSCRIBER="whisper-1"):
        reply = await world.on_telegram(voice=SOUND)
        assert "我听到的是：“六乘七是多少？”" in reply.text
        assert "六乘七是多少？" in world.last_prompt
        await world.on_telegram("And doubled?")
        assert "六乘七是多少？" in world.last_prompt

        reply = await world.on_slack("", dm=True, files=[world.slack.store_clip(SOUND)])
        assert "I heard: “Six <b>times</b> seven?”" in reply.text

        await world.on_slack("When do we ship?", files=[world.slack.store_clip(SOUND)])
        assert all(words in world.last_prompt for words in ("When do we ship?", "transcript of", "on Friday"))
    names = ["recording.ogg", "recording.m4a", "recording.m4a"]
    assert model.recordings == [("whisper-1", name, SOUND) for name in names]


async def test_a_recording_that_cannot_be_heard_says_why_and_asks_no_model(world):
    world.model.transcripts = [" ", Failure(402, headers={})]
    async with world.serving(MULLOVER_TRANSCRIBER="whisper-1"):
        assert "no words" in (await world.on_telegram(voice=SOUND)).text
        assert "out of balance" in (await world.on_telegram(voice=SOUND)).text
    assert not world.model.calls


async def test_without_a_transcriber_a_note_says_how_to_turn_it_on(world):
    async with world.serving():
        assert "MULLOVER_TRANSCRIBER" in (await world.on_telegram(voice=SOUND)).text
        assert not world.model.calls
        reply = await world.on_slack("What is 6 times 7?", files=[world.slack.store_clip(SOUND)])
        assert all(words in reply.text for words in ("42", "MULLOVER_TRANSCRIBER"))
