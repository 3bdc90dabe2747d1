"""Statements beside concurrent transactions."""
