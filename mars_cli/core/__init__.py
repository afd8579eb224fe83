"""The mathematics: numpy only, no input or output, and arguments already validated."""
