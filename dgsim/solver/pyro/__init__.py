"""Smoke and fire, and what they exchange with the bodies. docs/pyro.md gives the method."""
