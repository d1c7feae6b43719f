"""Quantities, the distributions that give them values, diagrams, and the prover."""
