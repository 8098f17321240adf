"""Keeps a service of our own under mixed load, and judges whether its memory stays flat."""
