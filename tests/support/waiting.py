import time


def until(condition, seconds=300, meanwhile=lambda: time.sleep(0.01)):
    """Returns the condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        meanwhile()
    return result
