"""Statistics on what was simulated or observed, as pure functions."""
