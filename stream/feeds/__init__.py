"""Live feeds: their protocols, what is kept of them, and where to go on after a break."""
