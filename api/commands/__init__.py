"""The subcommands on models and data, and what all subcommands share."""
