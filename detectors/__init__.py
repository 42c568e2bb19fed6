"""Text features, CPS, the models, batched inference and training."""
