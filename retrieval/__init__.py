"""What Tocsin knows: a Wikipedia index to draw evidence from, and a bank of fact-checked claims."""
