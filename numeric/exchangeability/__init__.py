"""Laws tested for partial exchangeability, fibers under given moves, and posteriors."""
