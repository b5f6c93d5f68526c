"""Solving in a child process.

A thread would not do for an interface: loading torch and compiling kernels hold Python's lock for seconds,
and neither can be cancelled.
"""
