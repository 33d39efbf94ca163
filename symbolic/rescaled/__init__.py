"""The rescaled Polya urn, limits of one-step rules, and the Wright-Fisher diffusion, exactly."""
