"""Runs the jobs that search, compare or rewrite a stored text."""

from odysseus_web_mcp.excerpts.find.phrases import find_phrase
from odysseus_web_mcp.excerpts.focus.outside import is_answered_outside
from odysseus_web_mcp.excerpts.focus.passages import focus, top_passages
from odysseus_web_mcp.excerpts.focus.stitching import Diff
from odysseus_web_mcp.excerpts.json_escapes import unescape
from odysseus_web_mcp.excerpts.json_places import json_outline, value_span
from odysseus_web_mcp.excerpts.line_ranges import line_span
from odysseus_web_mcp.excerpts.sections import section_end
from odysseus_web_mcp.excerpts.views.inline_links import inline_links
from odysseus_web_mcp.excerpts.views.link_search import links_with_phrase, rank_links
from odysseus_web_mcp.excerpts.views.listings import headings_in, list_headings, list_links
from odysseus_web_mcp.messages import excerpt_jobs as jobs
from odysseus_web_mcp.messages.requests import Find, Focus, Job, TopPassages
from odysseus_web_mcp.text.charset import decode_as
from odysseus_web_mcp.workers.comparing import compare
from odysseus_web_mcp.workers.page_matches import find_from_page


def perform_excerpt_job(job: Job[object]) -> object:
    match job:
        case Focus():
            return focus(_searched_text(job), job.term, job.budget, job.resume, job.main)
        case Find() if "_" in job.resume:
            return find_from_page(job)
        case Find():
            return find_phrase(_searched_text(job), job.term, job.budget, job.resume, job.places)
        case TopPassages():
            return top_passages(job.text, job.term, job.budget, job.limit, job.main)
        case jobs.LookOutside():
            return is_answered_outside(job.main, job.text, job.question)
        case jobs.RankLinks(is_phrase=True):
            return links_with_phrase(job.links, job.term)
        case jobs.RankLinks():
            return rank_links(job.links, job.text, job.term)
    return _make_view(job)


def _searched_text(job: Focus | Find) -> str:
    text = unescape(job.text) if job.unescape else job.text
    return Diff(text) if job.is_diff else text


def _make_view(job: Job[object]) -> object:
    match job:
        case jobs.Locate():
            locate = value_span if job.fragment.startswith("/") else line_span
            return locate(job.text, job.fragment)
        case jobs.OutlineJson():
            return json_outline(job.text, job.pointer)
        case jobs.Compare():
            return compare(job)
        case jobs.Decode():
            return decode_as(job.body, job.encoding)
        case jobs.FindSectionEnd():
            return section_end(job.text, job.start)
        case jobs.ListHeadings():
            return list_headings([*job.headings, *headings_in(job.pages)], job.end, job.unit)
        case jobs.ListLinks():
            return list_links(job.links, job.text, job.question)
        case jobs.InlineLinks():
            return inline_links(job.text, job.links)
    raise TypeError(f"no such job: {type(job).__name__}")
