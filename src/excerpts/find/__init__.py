"""`find`: a phrase's matches."""
