"""Breaks services of our own on purpose, and checks what their clients see. Nothing here is part of the product."""
