"""Feedback pages and the class report, kept in step with the marks."""
