import time

# Only a stall reaches this; no test measures speed.
PATIENCE_SECONDS = 300


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "stalled"
        time.sleep(0.2)
    return result
