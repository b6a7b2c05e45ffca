"""The query parameters that only follow a visitor."""

import re

# Only names that never select content: `ref`, `source` and `id` often do.
TRACKING_PARAMETER = re.compile(
    r"(?:utm|mtm|hsa)_\w+|pk_(?:campaign|kwd|keyword|source|medium|content|cid|vid)"
    r"|(?:g|d|fb|tw|tt|y|ms)cl(?:k)?id|[gw]braid|gad_source|gclsrc|srsltid"
    r"|msockid|igshid|mc_[ce]id|mkt_tok|_hs(?:enc|mi)|_ga|_gl|ref_src|ocid|vero_id|s_kwcid",
    re.IGNORECASE,
)
