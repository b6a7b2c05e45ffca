"""Tasks that each own some state and talk through mailboxes."""
