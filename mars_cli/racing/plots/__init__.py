"""The plots of races."""
