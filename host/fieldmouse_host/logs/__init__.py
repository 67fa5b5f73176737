"""Match logs: what a moment holds, and writing, reading and exporting them."""
