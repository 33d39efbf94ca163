"""Predictive distributions that follow a_{n+1} = q_n a_n + (1 - q_n) alpha(X_{n+1}): formulas and claims."""
