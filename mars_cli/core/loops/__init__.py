"""Three ways to play the same rounds: one at a time, in streaks, or by the period."""
