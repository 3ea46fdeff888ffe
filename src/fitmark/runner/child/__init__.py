"""The code that shares a process with the student's. It is a convenience, never a guard."""
