"""The decks, from the slides that are written in the chapters."""
