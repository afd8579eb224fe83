"""Result folders and their checkpoints."""
