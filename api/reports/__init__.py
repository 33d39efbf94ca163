"""Documents that hold checked claims."""
