"""The `stet` command line. Each subcommand has its own module."""
