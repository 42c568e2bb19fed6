"""From a raw text to the features that every model reads."""
