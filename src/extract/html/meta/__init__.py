"""What a page states about itself: title, author, date and links."""
