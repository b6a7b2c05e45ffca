"""What the GitHub readers share."""

from odysseus_web_mcp.sites.spec import Api

API = Api(
    "github",
    "https://api.github.com",
    "application/vnd.github+json",
    token_setting="WEB_MCP_GITHUB_TOKEN",
    # Replies about a private repository hold short-lived tokens.
    secrets=rb'(?<=[?&]token=)[\w-]+|(?<="temp_clone_token":")[\w-]+'
    rb'|(?<="temp_clone_token": ")[\w-]+',
)

# GitHub's own pages, which look like a repository's but would only use up a request.
_NOT_OWNERS = """about advisories apps collections customer-stories enterprise features login
    marketplace orgs readme resources security settings solutions sponsors topics trending users"""
REPOSITORY = (
    rf"github\.com/(?!(?:{'|'.join(_NOT_OWNERS.split())})/)"
    r"(?P<repository>[\w-]+/[\w.-]+?)(?:\.git)?"
)
