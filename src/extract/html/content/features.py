"""Numbers that describe each block for the model. Changing any of them means training again."""

import numpy as np

from odysseus_web_mcp.extract.html.content.cards import describe_cards
from odysseus_web_mcp.extract.html.content.hints import HINTS
from odysseus_web_mcp.extract.html.content.shape import Columns, PageShape, indices, running
from odysseus_web_mcp.extract.html.content.wording import describe_wording
from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import HEADING, POST, POST_DETAILS, TAB, Layout

_PAGE_KINDS = {
    "article": {"Article", "NewsArticle", "BlogPosting", "TechArticle", "Recipe"},
    "product": {"Product", "ProductGroup"},
    "list": {"ItemList", "CollectionPage"},
    "forum": {"DiscussionForumPosting", "QAPage"},
}
_ENDING_HINTS = "share related comment author tags footer"
_OPENING_CHARS = 500
_PAGE_HINTS = "post product price card article docs filter <main> <article>"


def describe(layout: Layout, shape: PageShape, metadata: Metadata) -> Columns:
    return {
        **describe_wording(layout, shape, metadata),
        **_neighbours(shape),
        **_hints(shape),
        **_pictures_and_controls(layout, shape),
        **_posts(layout, shape),
        **_ancestors(shape),
        **_paths(shape),
        **_series(shape),
        **describe_cards(shape),
        **_landmarks(shape),
        **_endings(shape),
        **_page(shape, metadata),
    }


def _neighbours(shape: PageShape) -> Columns:
    size, prose = shape.size, shape.prose
    columns: Columns = {
        "position": shape.index / shape.count,
        "text_before": (size.cumsum() - size) / size.sum(),
        "prose_before": (prose.cumsum() - prose) / (prose.sum() + 1),
        "prose_after": prose.sum() - prose.cumsum(),
    }
    for name, first, last in (("above", -6, -1), ("below", 1, 6)):
        near = shape.around(size, first, last)
        columns[f"{name}_size"] = near
        columns[f"{name}_links"] = shape.around(shape.linked, first, last) / (near + 1)
    columns["previous_size"] = np.concatenate(([0], size[:-1]))
    columns["next_size"] = np.concatenate((size[1:], [0]))
    heading = shape.heading
    section_size = np.bincount(heading, size)[heading]
    is_subheading = (shape.kind == HEADING) & (shape.index > shape.title)
    is_major = (shape.kind == HEADING) & (shape.level <= 2)
    chapter = np.maximum.accumulate(np.where(is_major, shape.index, 0))
    return columns | {
        "next_links": np.concatenate((shape.link_density[1:], [0])),
        "previous_links": np.concatenate(([0], shape.link_density[:-1])),
        "next_is_heading": np.concatenate((shape.kind[1:] == HEADING, [0])),
        "heading_length": shape.length[heading],
        "headings_left": (shape.kind == HEADING)[::-1].cumsum()[::-1],
        "chapter_size": np.bincount(chapter, size)[chapter],
        "headings_since_title": is_subheading.cumsum(),
        "since_heading": shape.index - heading,
        "heading_level": shape.level[heading],
        "heading_links": shape.link_density[heading],
        "section_size": section_size,
        "section_links": np.bincount(heading, shape.linked)[heading] / section_size,
    }


def _hints(shape: PageShape) -> Columns:
    nearest = shape.hints
    columns: Columns = {f"in_{hint}": nearest[index] for index, hint in enumerate(HINTS)}
    for hint in _PAGE_HINTS.split():
        columns[f"page_{hint}"] = shape.size @ shape.within(hint) / shape.size.sum()
    return columns


def _pictures_and_controls(layout: Layout, shape: PageShape) -> Columns:
    """A teaser card has a picture and a button for a few words; an article has far fewer."""
    group = shape.larger[shape.element]
    columns: Columns = {}
    for name, places in (("pictures", layout.pictures), ("controls", layout.controls)):
        counts = np.bincount(indices(places), minlength=shape.count)[: shape.count]
        density = shape.totals(np.minimum(counts, 2)) / (shape.held + 1)
        columns |= {f"{name}_1": density[group], f"{name}_2": density[shape.larger[group]]}
        columns[f"{name}_near"] = shape.around(counts, -1, 2)
    return columns


def _posts(layout: Layout, shape: PageShape) -> Columns:
    """Posts are the content of a thread, but only comments where a text comes before them."""
    part = indices([block.part for block in layout.blocks])
    is_post = part == POST
    is_opinion = is_post | shape.within("comment", "review", at_most=0.95)
    own = np.where(is_opinion | (shape.index <= shape.title), 0, shape.prose)
    return {
        "is_post": is_post,
        "is_post_details": part == POST_DETAILS,
        "is_in_tab": part == TAB,
        "page_posts": float(len(layout.posts)),
        "page_in_posts": shape.size @ is_post / shape.size.sum(),
        "is_opinion": is_opinion,
        "opinion_after_prose": is_opinion * own.cumsum(),
        "opinions_before": (is_opinion * shape.prose).cumsum() * ~is_opinion,
        "lead_is_opinion": float(is_opinion[shape.lead]),
    }


def _ancestors(shape: PageShape) -> Columns:
    held, size = shape.held, shape.element_size + 1
    prose = shape.totals(shape.prose)
    measures = {
        "share": shape.share,
        "blocks": held,
        "links": shape.totals(shape.linked) / size,
        "prose": prose / size,
        "prose_share": prose / (prose[0] + 1),
        "headings": shape.totals(shape.kind == HEADING) / np.maximum(held, 1),
    }
    columns: Columns = {}
    ancestor = shape.group
    for level in range(1, 4):
        columns |= {f"{name}_{level}": values[ancestor] for name, values in measures.items()}
        columns[f"place_{level}"] = (shape.index - shape.start[ancestor]) / held[ancestor]
        ancestor = shape.larger[ancestor]
    # The region is the largest ancestor that holds under half of the page's text.
    is_region = (shape.share < 0.5) & (shape.share[shape.parent] >= 0.5)
    region = shape.innermost(is_region)[shape.element]
    columns |= {f"{name}_region": values[region] for name, values in measures.items()}
    depth = shape.inherited((held < held[shape.parent]).astype(np.intp), np.add)[shape.element]
    columns["depth"] = depth
    columns["relative_depth"] = depth - (depth @ shape.prose) / (prose[0] + 1)
    return columns


def _paths(shape: PageShape) -> Columns:
    """Blocks under the same chain of tags and classes are mostly all content, or none."""
    path_of = shape.path
    columns: Columns = {}
    for name, element in (("path", shape.element), ("parent_path", shape.parent[shape.element])):
        path = path_of[element]
        count, size = np.bincount(path)[path], np.bincount(path, shape.size)[path]
        prose = np.bincount(path, shape.prose)
        columns |= {
            f"{name}_count": count,
            f"{name}_share": size / shape.size.sum(),
            f"{name}_mean_size": size / count,
            f"{name}_links": np.bincount(path, shape.linked)[path] / size,
            f"{name}_prose_rank": prose[path] / (prose.max() + 1),
        }
    twins = np.where(shape.held > 1, np.bincount(path_of)[path_of], 0)
    columns["twins"] = shape.inherited(twins, np.maximum)[shape.element]
    family = np.where(twins > 2, np.bincount(path_of, shape.share)[path_of], 0)
    columns["family_share"] = shape.inherited(family, np.maximum)[shape.element]
    cards = np.bincount(path_of, shape.totals(shape.linked) * (twins > 2))
    columns["page_largest_family"] = float(family.max())
    columns["page_family_links"] = float(cards.max() / (shape.linked.sum() + 1))
    return columns


def _series(shape: PageShape) -> Columns:
    """The blocks on one path as a series: where it lies, how even it is, and each one's place."""
    path, sizes = shape.block_path, running(shape.size)
    order = np.argsort(path, kind="stable")
    rank, counts = np.argsort(order), np.bincount(path)
    count, end = counts[path], counts.cumsum()[path]
    first, last = order[end - count], order[end - 1]
    mean = shape.path_size / count
    return {
        "series_span": (sizes[last + 1] - sizes[first]) / sizes[-1],
        "series_from_title": sizes[first] - sizes[shape.title + 1],
        "series_unevenness": np.bincount(path, np.abs(shape.size / mean - 1))[path] / count,
        "place_in_series": rank - rank[first],
        "text_into_series": sizes[:-1] - sizes[first],
        "previous_in_series": np.roll(path, 1) == path,
        "next_in_series": np.roll(path, -1) == path,
        "headings_in_series": count[shape.heading],
    }


def _endings(shape: PageShape) -> Columns:
    """How far a block is into the text, and whether what usually follows a text came before it."""
    is_after = shape.index > shape.title
    own = shape.size - shape.linked
    prose, parent = running(shape.prose * is_after), shape.larger[shape.element]
    columns: Columns = {
        "text_since_title": (own * is_after).cumsum() / (own.sum() + 1),
        "prose_left_1": prose[shape.end[parent]] - prose[1:],
        "prose_done_1": prose[:-1] - prose[shape.start[parent]],
    }
    is_under_way = prose[:-1] > _OPENING_CHARS
    for hint in _ENDING_HINTS.split():
        found = shape.within(hint, at_most=0.4) & is_under_way
        first = found.argmax()
        share_before = found[first] * prose[first] / (prose[-1] + 1)
        columns[f"past_{hint}_box"] = (shape.index >= first) * share_before
    return columns


def _landmarks(shape: PageShape) -> Columns:
    """Where a block lies from the title, the lead, and the element with most prose of its own."""
    parent = shape.larger[shape.element]
    own_prose = np.bincount(parent, shape.prose, len(shape.parent)).astype(np.float64)
    own_prose += np.bincount(shape.larger, own_prose, len(shape.parent)) / 2
    core = int(own_prose.argmax())
    sizes, prose, linked = running(shape.size), running(shape.prose), running(shape.linked)
    columns: Columns = {
        "core_share": float(shape.share[core]),
        "core_prose": (prose[shape.end[core]] - prose[shape.start[core]]) / (prose[-1] + 1),
        "parent_to_core": own_prose[parent] / (own_prose[core] + 1),
        "has_title": float(shape.title >= 0),
        "title_match": float(shape.of_title[shape.title] * (shape.title >= 0)),
        "lead_match": float(max(shape.in_summary[shape.lead], shape.of_summary[shape.lead])),
        "lead_in_core": float(shape.start[core] <= shape.lead < shape.end[core]),
        "on_path_of_lead": shape.block_path == shape.block_path[shape.lead],
        "links_from_lead": np.abs(linked[shape.index] - linked[shape.lead]),
    }
    title = shape.title if shape.title >= 0 else int(shape.start[core])
    spans = {"title": (title, title + 1), "core": (shape.start[core], shape.end[core])}
    spans["lead"] = (shape.lead, shape.lead + 1)
    for name, (start, end) in spans.items():
        common = shape.common(start, end)
        nearest = np.minimum(np.maximum(shape.index, start), end - 1)
        columns |= {
            f"blocks_from_{name}": shape.index - nearest,
            f"text_from_{name}": sizes[shape.index] - sizes[nearest],
            f"prose_from_{name}": prose[shape.index] - prose[nearest],
            f"share_with_{name}": shape.share[common],
            f"steps_from_{name}": np.cumsum(np.bincount(common)[::-1] > 0)[::-1][common],
        }
    return columns


def _page(shape: PageShape, metadata: Metadata) -> Columns:
    types = metadata.linked_data.types
    total = shape.size.sum()
    is_article = "article" in metadata.og_type or not types.isdisjoint(_PAGE_KINDS["article"])
    into = np.where(shape.index < shape.title, 0, shape.size).cumsum()
    return {
        "page_is_article": float(is_article),
        "page_is_one_product": float(metadata.is_one_product),
        "page_has_offer": float(metadata.is_for_sale),
        "page_headings": float((shape.kind == HEADING).sum() / shape.count),
        "page_linked_headings": float((shape.kind == HEADING) @ shape.link_density),
        "text_into_product": metadata.is_one_product * into,
        "page_size": total,
        "page_links": shape.linked.sum() / total,
        "page_prose": shape.prose.sum() / total,
        "page_own_prose": shape.prose.sum(),
        "page_is_dated": float(bool(metadata.published)),
        **{
            f"page_says_{kind}": 2 * float(not types.isdisjoint(names)) + (kind in metadata.og_type)
            for kind, names in _PAGE_KINDS.items()
        },
    }
