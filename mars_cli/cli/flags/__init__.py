"""The flags that commands share. They are imported for --help, so they must not import numpy."""
