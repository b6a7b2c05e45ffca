"""What the GitHub readers share."""

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.spec import Api
from odysseus_web_mcp.text.tolerant import Json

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
_ROLES = ("OWNER", "MEMBER", "COLLABORATOR")


def post(item: Json, *prefixes: str, note: str = "") -> Post:
    """An issue, comment or review. Its fragments are its id after each of `prefixes`."""
    reactions, role = item["reactions"], item["author_association"].text
    return Post(
        item["user"]["login"].text,
        item["created_at"].date or item["submitted_at"].date,
        Text(item["body"].text),
        score=(reactions["+1"].number or 0) - (reactions["-1"].number or 0) or None,
        note=", ".join(filter(None, (role.lower() if role in _ROLES else "", note))),
        fragments=tuple(f"{prefix}{item['id'].number}" for prefix in prefixes),
    )
