"""What goes in, what passes between stages, and what comes out."""
