"""What the providers share: requests, replies, dates, links and text."""
