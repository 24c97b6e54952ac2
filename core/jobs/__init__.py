"""One job for each thing that a user can do. Every front end calls these."""
