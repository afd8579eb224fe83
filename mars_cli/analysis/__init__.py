"""Statistics on what was simulated or observed."""
