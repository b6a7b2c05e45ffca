"""The FetchActor, and the helpers that only it uses."""
