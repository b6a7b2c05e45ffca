"""Times `sql` on a CSV of ten columns, through the real server: python -m benchmarks.sql"""

import random
import time

from benchmarks.rig import cpu_s, our_server, row, spread, succeed
from tests.support.sites import Site

QUERIES = (
    "SELECT Region, sum(Sales), avg(Discount) FROM t1 GROUP BY 1",
    "SELECT * FROM t1 ORDER BY Profit DESC LIMIT 5",
    "SELECT count(DISTINCT Customer) FROM t1 WHERE Day >= '2024-06-01'",
)


def sales(rows, seed):
    pick = random.Random(seed).randrange
    lines = [
        f"{number},{pick(1, 13)}/{pick(1, 29)}/{pick(2020, 2026)},Region {pick(8)},C-{pick(9000)},"
        f'Product {pick(900)},{pick(1, 40)},"${pick(10**6) / 100:,.2f}",{pick(30)}%,'
        f"{pick(-(10**5), 10**5) / 100},{pick(10**5):05}"
        for number in range(rows)
    ]
    return "\n".join(["Id,Day,Region,Customer,Product,Units,Sales,Discount,Profit,Zip", *lines])


def timed(server, **arguments):
    """Milliseconds by the clock, and of CPU."""
    started, cpu = time.perf_counter(), cpu_s(server)
    succeed(server.fetch(**arguments))
    return (time.perf_counter() - started) * 1000, (cpu_s(server) - cpu) * 1000


def main():
    with Site() as site, our_server() as server:
        succeed(server.fetch(url=site.page("/warm", sales(10, 0), "text/csv"), sql=QUERIES[0]))
        for rows in (10_000, 100_000):
            times = {"first": [], "later": []}
            for seed in range(3):
                url = site.page(f"/{rows}-{seed}.csv", sales(rows, seed), "text/csv")
                times["first"].append(timed(server, url=url, sql=QUERIES[0]))
                times["later"] += [timed(server, url=url, sql=sql) for sql in QUERIES]
            for name, pairs in times.items():
                wall, cpu = zip(*pairs, strict=True)
                row(
                    f"{rows:,} rows, {name}", f"{spread(wall, 0)} ms", f"{spread(cpu, 0)} ms of CPU"
                )


if __name__ == "__main__":
    main()
