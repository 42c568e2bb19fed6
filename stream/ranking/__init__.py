"""The parts of the rank stage: spread, narratives, alerts and the three lists."""
