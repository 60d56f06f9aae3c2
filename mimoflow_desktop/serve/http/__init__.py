"""`mimoflow serve`: the routes and events of MiMo Code's server, on loopback."""
