"""Reading what users bring, and writing results without losing anything."""
