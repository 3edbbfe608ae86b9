"""The peers' programs. Each runs in a process of its own."""
