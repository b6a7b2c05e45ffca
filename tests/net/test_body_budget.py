import trio
import trio.testing

from odysseus_web_mcp.net.body_budget import BodyBudget

MB = 1 << 20


async def test_past_the_budget_huge_bodies_wait_and_ordinary_ones_do_not(nursery):
    budget, grown, release = BodyBudget(96 * MB), [], trio.Event()

    async def body(name, size):
        with budget.claim() as claim:
            await claim.grow_to(size)
            grown.append(name)
            await release.wait()

    for name, size in zip("abcde", (35, 35, 35, 35, 2), strict=True):
        nursery.start_soon(body, name, size * MB)
        await trio.testing.wait_all_tasks_blocked()
    assert grown == list("abce")
    release.set()
    await trio.testing.wait_all_tasks_blocked()
    assert grown == list("abced")
