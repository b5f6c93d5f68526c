"""Meshes and what can be derived from them without physics."""
