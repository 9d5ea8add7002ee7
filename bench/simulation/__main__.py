"""Print where the time goes in a simulated run of the competition's cluster."""

import argparse
from collections import Counter
from dataclasses import asdict

from bench.simulation.cluster import Cluster
from bench.simulation.work import Assumptions


def report(cluster: Cluster) -> str:
    work, total = cluster.work, cluster.core_seconds.total()
    lines = [f"| The {cluster.cores} cores | Core-hours | Share |", "|---|---|---|"]
    for name, seconds in (+cluster.core_seconds).most_common():
        lines.append(f"| {name} | {seconds / 3600:.1f} | {seconds / total:.1%} |")

    sent = {e.finding: e.entered_at for e in work.submissions.values() if e.kind == "gp"}
    if sent:
        spent = sum((cluster.finding_seconds[key] for key in sent), Counter[str]())
        whole = sum(at - work.findings[key].found_at for key, at in sent.items())
        waiting = "Waiting for intake, a queue or the discovery's verdict"
        lines += ["", "| From a crash to its submitted patch | Mean minutes |", "|---|---|"]
        for name, part in [*spent.most_common(), (waiting, whole - spent.total()), ("All", whole)]:
            lines.append(f"| {name} | {part / len(sent) / 60:.1f} |")

    lines += ["", "| Bug | Minute found | Discovery sent | Patch sent |", "|---|---|---|---|"]
    for number, (key, finding) in enumerate(work.findings.items(), 1):
        entries = (work.submissions.get(f"{kind}:{key}") for kind in ("vd", "gp"))
        times = " | ".join(f"{e.entered_at / 60:.1f}" if e else "never" for e in entries)
        lines.append(f"| {number} | {finding.found_at / 60:.1f} | {times} |")
    if cluster.search_ended is not None:
        lines += ["", f"The search ended at minute {cluster.search_ended / 60:.1f}."]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=Assumptions.__doc__)
    for name, default in asdict(Assumptions()).items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, type=int, default=default, help="default: %(default)s")
    chosen = vars(parser.parse_args())
    for name, value in chosen.items():
        if value < (least := int(name in ("run", "harnesses", "shallowest_bug", "deepest_bug"))):
            parser.error(f"--{name.replace('_', '-')} must be at least {least}")
    cluster = Cluster(Assumptions(**chosen))
    cluster.run()
    print(report(cluster))


if __name__ == "__main__":
    main()
