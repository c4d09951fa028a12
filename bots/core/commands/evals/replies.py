"""A text with sections as a reply."""

from agent.evals.report import SectionedText
from agent.text.language import Language, Phrase
from bots.core.delivery.reply import Button, Reply, Trace, TraceStep

MORE = Phrase("More", "详情")
THE_REPORT = Button("report.html", "")  # only named, where the sections have to be shortened


def reply_of(said: SectionedText, language: Language, buttons: tuple[Button, ...] = ()) -> Reply:
    """Its sections are collapsed, as a trace is."""
    steps = tuple(TraceStep(*section) for section in said.sections)
    trace = Trace(MORE(language), steps, "", THE_REPORT) if steps else None
    return Reply(said.text, trace=trace, buttons=buttons, language=language)
