"""PDFs and scans, whose text is known only by its place on a page."""
