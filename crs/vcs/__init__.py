"""Git: reading the history of a repository that is not trusted."""
