"""The embedding model: where it comes from (`download`) and how it is run (`encoder`)."""
