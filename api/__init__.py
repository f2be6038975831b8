"""Tables to GraphQL, and the spectator page."""
