"""Feature-sampling models: the formulas that follow from a Lévy intensity."""
