"""Small cases of every op, with the results that plain NumPy gives. `NumpyCasesTest` runs them with no Python."""
