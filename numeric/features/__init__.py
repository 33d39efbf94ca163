"""Feature-sampling models: checking an intensity, predictions, sufficient statistics and samplers."""
