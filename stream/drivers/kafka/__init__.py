"""The Kafka driver: a Faust agent for each stage."""
