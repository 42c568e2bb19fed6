"""The models that run on every post: no encoder and no tagger."""
