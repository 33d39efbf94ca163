"""Species sampling on data: fits, predictions and checks of fit."""
