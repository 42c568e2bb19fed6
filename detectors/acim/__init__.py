"""ACIM: a post and its image, judged together under attention-level causal intervention."""
