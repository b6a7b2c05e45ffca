"""Site readers: each matches a page's URL, names the API requests, and drafts the document."""
