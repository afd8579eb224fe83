"""What a policy can have kept for it. It makes one in `start`, and is spared the updates."""
