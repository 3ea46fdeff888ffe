"""Confines a child with Landlock and seccomp. Linux only; docs/security.md has the model."""
