"""Tables, exports and plots."""
