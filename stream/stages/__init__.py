"""Each stage takes a batch of records and returns records. None reads the wall clock or knows its driver."""
