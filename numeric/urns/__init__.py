"""Properties, limits and simulations of measure-valued Pólya urns."""
