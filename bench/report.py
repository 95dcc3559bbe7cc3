"""Rewrites the tables and the chart of docs/performance.md from bench/results/h100.tsv. Needs Matplotlib."""

import csv
import re
import statistics
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parent.parent
Row = dict[str, str]
TITLES = {
    "convolve": "Convolution",
    "convolve_float": "Convolution, float weights",
    "gaussian": "Gaussian",
    "box": "Box",
    "min": "Minimum",
    "erode_disk": "Erosion by a disk",
    "median": "Median",
    "distance": "Distance, by share of sites",
}
# Filters that are timed without NPP.
OTHERS = {
    "gaussian_derivative": "Gaussian derivative",
    "gaussian_laplace": "Laplacian of a Gaussian",
    "difference_of_gaussians": "Difference of Gaussians",
    "unsharp": "Unsharp mask",
    "gradient": "Gradient magnitude",
    "subtract": "`subtract`",
    "scale": "`scale`",
    "where": "`where`",
}


def speed_up(row: Row) -> float:
    return float(row["npp_ms"]) / float(row["tamis_ms"])


def cell_with_npp(row: Row) -> str:
    """A star marks NPP's times that the benchmark scales from a strip."""
    star = "\\*" * (row["op"] == "median" and int(row["window"]) >= 15)
    return f"{float(row['tamis_ms']):.3g} ({speed_up(row):.{int(speed_up(row) < 10)}f}x{star})"


def by_image(rows: list[Row]) -> dict[str, list[Row]]:
    images = defaultdict(list)
    for row in rows:
        images[row["type"].replace(">", " to ") + ("" if row["channels"] == "1" else f" x{row['channels']}")].append(
            row
        )
    return images


def table(op: str, rows: list[Row]) -> str:
    windows = list(dict.fromkeys(row["window"] for row in rows))
    mean = statistics.geometric_mean(map(speed_up, rows))
    lines = [
        f"### {TITLES[op]}: {mean:.1f} times NPP",
        "",
        f"| | Copy | {' | '.join(windows)} |",
        "|---" * (len(windows) + 2) + "|",
    ]
    for image, series in by_image(rows).items():
        cells = {row["window"]: cell_with_npp(row) for row in series}
        times = [f"{float(series[0]['copy_ms']):.2g}", *(cells.get(window, "") for window in windows)]
        lines.append(f"| {image} | {' | '.join(times)} |")
    return "\n".join(lines)


def others_table(rows_by_op: dict[str, list[Row]]) -> str:
    def cell(series: list[Row]) -> str:
        return ", ".join(f"{float(row['tamis_ms']):.3g}" for row in series)

    images = {op: by_image(rows_by_op[op]) for op in OTHERS}
    columns = list(dict.fromkeys(image for op in OTHERS for image in images[op]))
    lines = ["### Other filters, in ms", "", f"| | Sides | {' | '.join(columns)} |", "|---" * (len(columns) + 2) + "|"]
    for op, title in OTHERS.items():
        sides = ", ".join(dict.fromkeys(row["window"] for row in rows_by_op[op]))
        lines.append(f"| {title} | {sides} | {' | '.join(cell(images[op][image]) for image in columns)} |")
    return "\n".join(lines)


def chart(rows_by_op: dict[str, list[Row]]) -> None:
    ops = ["convolve", "gaussian", "box", "min", "erode_disk", "median"]
    figure, panels = plt.subplots(2, 3, figsize=(10, 6), layout="constrained")
    for op, panel in zip(ops, panels.flat, strict=True):
        for image, line in (("u8", "-"), ("f32", "--")):
            series = by_image(rows_by_op[op])[image]
            windows = [int(row["window"]) for row in series]
            for name, colour in (("NPP", "tab:orange"), ("Tamis", "tab:blue"), ("copy", "grey")):
                times = [float(row[f"{name.lower()}_ms"]) for row in series]
                panel.loglog(
                    windows, times, line, color=colour, marker="." * (name != "copy"), label=f"{name}, {image}"
                )
            panel.set_xticks(windows, map(str, windows))
        note = " (NPP scaled from 15)" * (op == "median")
        panel.set(title=TITLES[op] + note, xlabel="window side", ylabel="ms")
        panel.set_xticks([], minor=True)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    figure.savefig(ROOT / "docs/performance.png", dpi=90)


def main() -> None:
    rows_by_op = defaultdict(list)
    with (ROOT / "bench/results/h100.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            rows_by_op[row["op"]].append(row)
    chart(rows_by_op)
    tables = "\n\n".join([*(table(op, rows_by_op[op]) for op in TITLES), others_table(rows_by_op)])
    page = ROOT / "docs/performance.md"
    page.write_text(re.sub(r"(<!-- tables -->\n).*(<!-- end -->)", rf"\1{tables}\n\2", page.read_text(), flags=re.S))


if __name__ == "__main__":
    main()
