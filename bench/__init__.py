"""The benchmarks, which time the service against its peers and write the tables of docs/performance."""

import harness  # noqa: F401  It puts the Python client and the examples on the path.
