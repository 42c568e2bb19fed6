"""Public models, used as they are: sentence embeddings, relevance and entailment."""
