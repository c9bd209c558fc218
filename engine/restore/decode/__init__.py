"""Turns the scorers' probabilities into suggestions and checks."""
