"""The feedback page, the class report, and making students' cells safe to show."""
