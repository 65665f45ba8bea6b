"""The page in a real browser, and the workbook in another program's reader."""

import datetime
import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import sync_playwright

PROGRAM = Path(__file__).parents[2] / "target/debug/gresky"
NAME = "=1+1</td><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
SACCT = f"""JobID|User|Account|Start|End|AllocTRES|JobName
1|<b>ann</b>|"><i>ml|1793600000|1793605400|gres/gpu:a100=2,gres/gpu=2|{NAME}
"""


def gresky(*arguments, sacct=None):
    command = [PROGRAM, *arguments, *(["--input", "-"] if sacct else ["--demo"])]
    return subprocess.run(command, input=sacct, text=True, capture_output=True, check=True, env={"TZ": "UTC"}).stdout


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def open_page(browser, path, **options):
    page = browser.new_page(**options)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    return page


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_shows_the_bills_figures_and_fits_the_screen(browser, tmp_path, width):
    gresky("bill", "--output", tmp_path / "bill.html")
    total = json.loads(gresky("bill", "--format", "json"))["total"]
    page = open_page(browser, tmp_path / "bill.html", viewport={"width": width, "height": 800})
    tiles = page.locator(".tiles b").all_inner_texts()
    assert tiles[:2] == [f"{total['cost']:,.2f} USD", f"{total['gpu_seconds'] / 3600:,.0f}"]
    assert page.locator("h2").all_inner_texts()[:4] == ["Use over time", "Top accounts", "Job sizes", "GPU types"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    def heights(kind):
        return [bar.bounding_box()["height"] for bar in page.locator(f".step .{kind}").all()]

    drawn = (sum(heights("whole")) + sum(heights("mig"))) / sum(heights("free"))
    assert len(heights("free")) == 30
    assert drawn * 100 == pytest.approx(float(tiles[2].rstrip("%")), abs=0.3)


def test_text_stays_text_in_the_page(browser, tmp_path):
    gresky("report", "all", "--output", tmp_path / "all.html", sacct=SACCT)
    page = open_page(browser, tmp_path / "all.html")
    assert page.locator("script, img, td b, td i, .ranking span i").count() == 0
    assert {NAME, "<b>ann</b>", '"><i>ml'} <= set(page.locator("td").all_inner_texts())


def test_the_workbook_has_numbers_and_no_formula(tmp_path):
    gresky("report", "all", "--output", tmp_path / "all.xlsx", sacct=SACCT)
    workbook = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert len(workbook.sheetnames) == 7
    assert not any(cell.data_type == "f" for sheet in workbook for row in sheet.rows for cell in row)
    job = dict(zip(*list(workbook["jobs"].values)[-3:-1]))
    assert (job["Name"], job["GPU-hours"], job["In window"]) == (NAME, 3, datetime.timedelta(minutes=90))
    assert datetime.datetime(2026, 11, 2, 6, 13, 20) in list(workbook["gpu-counts"].values)[-1]
