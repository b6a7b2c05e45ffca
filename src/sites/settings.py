"""The APIs that have settings. Kept apart from the readers, which start-up doesn't import."""

# WEB_MCP_<NAME>_API_URL replaces the origin of each.
API_NAMES = (
    "stackexchange",
    "github",
    "hackernews",
    "pubmed",
    "reddit",
    "github_raw",
    "gitlab",
    "google_docs",
)
TOKEN_SETTINGS = {"github": "WEB_MCP_GITHUB_TOKEN"}  # each is sent as a bearer token
