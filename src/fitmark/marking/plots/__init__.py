"""Marks a plot by what it shows. It gives marks, and leaves every lost one to a person."""
