"""Runs inside a build, on Python 3.5 and later, to keep downloads and record what it installed.

The host shares `offers`.
"""
