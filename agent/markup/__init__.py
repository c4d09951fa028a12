"""Reading Markdown and LaTeX as models write them, alike for chat and for reports."""
