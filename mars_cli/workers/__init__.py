"""Where jobs run: here, in processes or on a cluster. Nothing in it knows of bandits."""
