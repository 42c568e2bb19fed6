"""What a replay's folder shows: its report, and how it differs from another. Text comes from the store alone."""
