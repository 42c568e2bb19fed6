"""The passage index: one interface, embedded or on Elasticsearch."""
