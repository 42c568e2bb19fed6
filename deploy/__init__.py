"""What runs Tocsin: containers, Kubernetes, monitoring, and real services for tests."""
