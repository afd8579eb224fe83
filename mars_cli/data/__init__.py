"""The one reader: a format gives plain records, and the rest works out observations from any."""
