"""The GraphQL types, each with the SQL that loads it."""
