"""What an image says about how to boot it."""
