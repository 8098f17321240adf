"""Checks of a whole running service, which pass or fail: the GPU check, the fault stories and the soak."""

import harness  # noqa: F401  It puts the Python client on the path.
