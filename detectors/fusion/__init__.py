"""The multi-branch fusion model, the second tier."""
