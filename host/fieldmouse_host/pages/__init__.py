"""What pages and reports share: a server, a stylesheet, a plot, a pitch, a player and the stop."""
